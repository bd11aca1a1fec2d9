"""The usual way to write the Fit page: read, fit and plot every row on each rerun."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

STEPS = 100

st.set_page_config(layout="wide")
file = st.sidebar.file_uploader("Upload a CSV file")
rate = st.slider("Learning rate", 0.001, 0.05, 0.001, step=0.001, format="%.3f")
if file:
    first, second, y = pd.read_csv(file).to_numpy().T
    first, second = ((x - x.mean()) / x.std() for x in (first, second))
    X, theta, losses = np.column_stack([np.ones(len(y)), first, second]), np.zeros(3), []
    for _ in range(STEPS):
        residuals = X @ theta - y
        losses.append(residuals @ residuals / (2 * len(y)))
        theta -= rate * (X.T @ residuals) / len(y)

    ends = np.array([-3.0, 3.0])
    heights = theta[0] + theta[1] * ends + theta[2] * ends[:, None]
    plane = go.Surface(x=ends, y=ends, z=heights.tolist(), opacity=0.55, showscale=False)
    points = go.Scatter3d(x=first, y=second, z=y, mode="markers", marker_size=3)
    left, right = st.columns([41, 59])
    left.plotly_chart(go.Figure(go.Scatter(y=losses)), key="loss")
    right.plotly_chart(go.Figure([plane, points]), key="plane")
