"""Parts of a page that are drawn by our own JavaScript."""

import json
from pathlib import Path
from typing import Any

import streamlit as st

from mlr_app.ui.routes import url_of

# A proxy can add a prefix that the server never hears of, and Streamlit rewrites the address bar.
# So, like Streamlit's own scripts, a module is found from the URL at which the page was loaded.
# Streamlit also cleans up after a call that a newer one overtook, though the element is in use.
_LOADER = """
    const [page] = performance.getEntriesByType("navigation");
    const module = await import(new URL({url}, page.name));
    export default async (component) => {{
      const cleanUp = await module.default(component);
      return () => component.parentElement.isConnected || cleanUp?.();
    }};
"""


def component(module: Path) -> Any:
    """The component that a module under `ui/` exports, with its namesake HTML and CSS, if any."""

    def beside(suffix: str) -> str | None:
        file = module.with_suffix(suffix)
        return file.read_text(encoding="utf-8") if file.exists() else None

    return st.components.v2.component(
        module.stem,
        html=beside(".html"),
        css=beside(".css"),
        js=_LOADER.format(url=json.dumps(url_of(module))),
        isolate_styles=False,  # a shadow DOM breaks Plotly's toolbar
    )
