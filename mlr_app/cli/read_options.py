"""The options that override how a file is read, shared by both commands."""

import shlex
from typing import Any

import click

from mlr_app.reading import Kind, ReadOptions

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}

# Each is named after a field of ReadOptions.
READ_OPTIONS = [
    click.Option(["--sheet"], metavar="NAME", help="The sheet of a workbook."),
    click.Option(["--encoding"], metavar="NAME", help="The text encoding, such as cp1252."),
    click.Option(["--separator"], metavar="CHAR", help="A character, or tab or space."),
    click.Option(["--decimal"], metavar="MARK", help="The decimal mark: . or ,"),
    click.Option(["--header-line"], type=int, metavar="N", help="The header's line; 0 for none."),
    click.Option(["--day-first/--month-first"], default=None, help="How to read 01/02/2025."),
    click.Option(["--year-first"], is_flag=True, help="Read 23-03-01 as 1 March 2023."),
    click.Option(["--missing"], multiple=True, metavar="[COL=]MARKER", help="Read as no value."),
    click.Option(["--not-missing"], multiple=True, metavar="[COL=]CODE", help="Keep as a value."),
    click.Option(
        ["--type", "kinds"],
        multiple=True,
        type=(str, click.Choice(Kind, case_sensitive=False)),
        metavar="COL KIND",
        help="Read a column as number, date or label.",
    ),
    click.Option(
        ["--merge-labels"],
        multiple=True,
        metavar="COL",
        help="Merge labels that differ only in case or punctuation.",
    ),
    click.Option(
        ["--skip-line", "skip_lines"],
        multiple=True,
        type=int,
        metavar="N",
        help="Leave out the suspected total, or second table, on this line.",
    ),
    click.Option(
        ["--keep-line", "keep_lines"], multiple=True, type=int, metavar="N", help="Keep it as data."
    ),
    click.Option(
        ["--fractions/--percentages"], default=None, help="Whether a bare 0.25 is 25% or 0.25%."
    ),
]


def read_options_from(given: dict[str, Any]) -> ReadOptions:
    values = {option.name: given[option.name] for option in READ_OPTIONS}
    values["separator"] = SEPARATORS.get(given["separator"], given["separator"])
    return ReadOptions(**values)


def flags_for(wanted: object, given: object, options: list[click.Option] = READ_OPTIONS) -> str:
    """What to type to turn the given options into the wanted ones."""
    words: list[str] = []
    typed = {"\t": "tab", " ": "space"}
    for option in options:
        old, new = (vars(each).get(option.name, ()) for each in (given, wanted))
        if new == old:
            continue
        if option.is_flag:
            is_negative = option.flag_value is False  # such as --no-intercept
            words += option.opts if bool(new) != is_negative else option.secondary_opts
            continue
        for value in [each for each in new if each not in old] if option.multiple else [new]:
            if option.nargs == 1 and isinstance(value, tuple):
                value = ",".join(map(str, value))
            parts = value if option.nargs > 1 else [typed.get(value, value)]
            words += [*option.opts, *map(str, parts)]
    return shlex.join(words)
