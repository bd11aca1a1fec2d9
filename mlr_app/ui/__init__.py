"""The Streamlit side: the shell, the session, and the controls that pages share."""
