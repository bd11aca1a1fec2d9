"""Which features matter, and the average effect of each."""

import re

import streamlit as st

from mlr_app.analysis.analysis import Analysis
from mlr_app.analysis.wording.effects import caveat, importance_meaning, leading_effects
from mlr_app.figures.explanation import importance_figure
from mlr_app.ui.explain.tables import show_table
from mlr_app.ui.widgets import literal, show_chart
from mlr_app.ui.workspace import Workspace

FEATURES_TOLD = 5
_ANSWER = re.compile(r"(.* )((?:higher|lower) by \S+(?: in logarithms)?)( on average.*)", re.S)


def overview(workspace: Workspace, analysis: Analysis) -> None:
    encoding, importance = analysis.design.encoding, analysis.importance
    left, right = st.columns([5, 6])
    with left.card("Importance", caption=literal(importance_meaning(encoding))):
        show_chart(importance_figure(importance), "importance")
    with right.card("By how much", key="by-how-much"):
        st.caption(caveat(analysis.result))  # a card's own caption is cut short on a phone
        told = leading_effects(analysis.result, FEATURES_TOLD)
        for name, sentences in told.items():
            lines = [f":primary[**{literal(name)}**]", *map(_emphasised, sentences)]
            st.markdown("  \n".join(lines))
        if reason := analysis.result.why_no_inference:
            st.caption(literal(reason))
    tables = st.expander(
        "Every feature and level", icon=":material/table:", key="all effects", on_change="rerun"
    )
    if tables.open:
        with tables:
            show_table("Average effects", analysis.effects.drop(columns="meaning"), workspace.name)
            show_table("Importance of features", importance, workspace.name)


def _emphasised(sentence: str) -> str:
    """The answer stands out, and what qualifies it steps back."""
    if not (parts := _ANSWER.fullmatch(sentence)):
        return literal(sentence)
    rows, answer, rest = map(literal, parts.groups())
    return f"{rows} **{answer}** :gray[{rest}]"
