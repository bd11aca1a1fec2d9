"""Overrides for how a file is read. An empty control means that the reader decides."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mlr_app.reading import Kind, ReadOptions, Table
from mlr_app.ui.widgets import attempt, bound, literal, optional_choice

Reread = Callable[[ReadOptions], object]

ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "cp932", "cp949"]
SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces"}
DECIMALS = {".": "Point (1.5)", ",": "Comma (1,5)"}
DATE_ORDERS = {True: "Day first", False: "Month first"}
AUTOMATIC = "Automatic"


def read_controls(key: str, options: ReadOptions, reread: Reread) -> None:
    def field(name: str) -> tuple[str, object, Callable[[Any], object]]:
        value = getattr(options, name)
        return f"{key} {name}", value, lambda new: reread(replace(options, **{name: new}))

    left, middle, right = st.columns(3)
    with left:
        encodings = {name: name for name in ENCODINGS}
        optional_choice(
            "Encoding", encodings, AUTOMATIC, *field("encoding"), accept_new_options=True
        )
        st.number_input(
            "Header line (0 for none)",
            0,
            value=None,
            placeholder=AUTOMATIC,
            **bound(*field("header_line")),
        )
    with middle:
        optional_choice("Separator", SEPARATORS, AUTOMATIC, *field("separator"))
        markers = list(options.missing)
        st.multiselect(
            "Missing-value markers",
            markers,
            accept_new_options=True,
            placeholder="Such as -200",
            **bound(
                f"{key} missing", markers, lambda new: reread(replace(options, missing=(*new,)))
            ),
        )
    with right:
        optional_choice("Decimal mark", DECIMALS, AUTOMATIC, *field("decimal"))
        optional_choice("Dates", DATE_ORDERS, AUTOMATIC, *field("day_first"))
    if options != ReadOptions():
        st.button(
            "Decide everything again",
            f"{key} reset",
            on_click=attempt,
            args=(reread, ReadOptions()),
        )


def sheet_control(table: Table, reread: Reread) -> None:
    """Another sheet is another table, so the overrides for this one are dropped."""
    if len(table.receipt.sheets) > 1:
        sheet = table.receipt.options.sheet
        choice = bound("sheet", sheet, lambda new: reread(ReadOptions(sheet=new)))
        st.selectbox("Sheet", table.receipt.sheets, width=320, **choice)


def type_control(table: Table, options: ReadOptions, reread: Reread) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Change the type of", list(table.kinds), width=320)

        def store(kind: Kind) -> None:
            reread(replace(options, kinds=tuple((dict(options.kinds) | {name: kind}).items())))

        st.segmented_control(
            "Type",
            list(Kind),
            format_func=str.capitalize,
            required=True,
            **bound("type", table.kinds[name], store),
        )


def answer_controls(table: Table, reread: Reread) -> None:
    """Each answer that was given, which can be changed. One answer may settle several columns."""
    distinct = {question.answers: question for question in reversed(table.receipt.answered)}
    for place, question in enumerate(reversed(distinct.values())):
        choices = {answer.label: answer.options for answer in question.answers}
        st.radio(
            literal(question.text),
            list(choices),
            format_func=literal,
            horizontal=True,
            **bound(f"answered {place}", question.chosen, partial(_answer, reread, choices)),
        )


def offer_buttons(table: Table, reread: Reread) -> None:
    """Other readings of labels, a click away. A wide table may have many, so they fold away."""
    offers = table.receipt.offers
    with st.expander(f"{len(offers)} suggestions") if len(offers) > 3 else st.container():
        for offer in offers:
            with st.container(horizontal=True, vertical_alignment="center"):
                (answer,) = offer.answers
                st.markdown(literal(offer.text), width="content")
                st.button(answer.label, offer.text, on_click=attempt, args=(reread, answer.options))


def _answer(reread: Reread, choices: dict[str, ReadOptions], label: str) -> None:
    reread(choices[label])
