"""The options that describe a model and its solver. Each is named after a keyword of `analyse`."""

from typing import Any

import click

from mlr_app.analysis.design.spec import COMPARISONS
from mlr_app.analysis.design.term_kinds import TERM_KINDS, TermKind
from mlr_app.analysis.solvers.kinds import SOLVERS, settings_of
from mlr_app.analysis.solvers.settings import SETTINGS, Setting, parse_numbers
from mlr_app.errors import InputError


def _term_option(kind: TermKind) -> click.Option:
    shape: dict[str, Any] = {"metavar": "COL"}
    if isinstance(kind.setting, range):
        shape = {"metavar": "COL N", "type": (str, int)}
    elif kind.setting:
        shape = {"metavar": f"COL {kind.setting.value}", "nargs": 2}
    return click.Option([kind.flag, kind.field], multiple=True, help=kind.help, **shape)


def _setting_option(name: str, setting: Setting) -> click.Option:
    """It is None unless it is given."""
    settings = (settings_of(kind.default) for kind in SOLVERS.values())
    default, names = (
        next(each[name] for each in settings if name in each),
        [str(setting.flag), name],
    )
    if setting.type is bool:
        return click.Option(names, flag_value=not default, default=None, help=setting.help)
    if setting.type is tuple:
        note = f"{setting.help} [default: zeros]"
        return click.Option(names, type=_numbers, metavar="V,V,...", help=note)
    note = f"[default: {'from the data' if default is None else default}]"
    kind = click.Choice(setting.choices) if setting.choices else setting.type
    return click.Option(names, type=kind, help=f"{setting.help} {note}")


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return parse_numbers(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


MODEL_OPTIONS = [
    click.Option(["--target"], metavar="COL", help="[default: a guess, which is named]"),
    click.Option(
        ["--feature", "features"],
        multiple=True,
        metavar="COL",
        help="Repeat for each. [default: the other usable columns]",
    ),
    click.Option(
        ["--no-intercept", "intercept"], flag_value=False, default=True, help="Fit through zero."
    ),
    click.Option(["--degree"], default=1, metavar="N", help="Powers of numeric features, up to N."),
    *map(_term_option, TERM_KINDS),
    click.Option(["--weights"], metavar="COL", help="Each row's precision (not its count)."),
    click.Option(
        ["--exclude-line", "excluded_lines"],
        multiple=True,
        type=int,
        metavar="N",
        help="Leave out the row at this line of the file.",
    ),
    click.Option(
        ["--where"],
        multiple=True,
        nargs=3,
        metavar="COL OP VALUE",
        help=f"Keep the rows that meet this. OP is one of {' '.join(COMPARISONS)}.",
    ),
    click.Option(
        ["--fill-gaps/--drop-gaps"],
        default=None,
        help="Fill a feature's gaps, or leave those rows out. [default: leave them out]",
    ),
    click.Option(["--hold-out"], default=0.0, metavar="SHARE", help="Rows kept back, such as 0.2."),
    click.Option(["--seed"], default=0, metavar="N", help="For the hold-out and SGD's batches."),
    click.Option(["--robust"], is_flag=True, help="HC3 standard errors."),
    click.Option(["--cluster"], metavar="COL", help="Standard errors clustered by this column."),
    click.Option(["--newey-west"], type=int, metavar="LAGS", help="Errors for a time series."),
    click.Option(["--searched"], is_flag=True, help="Mark p-values as optimistic after a search."),
    click.Option(["--solver"], type=click.Choice(SOLVERS), default="auto", show_default=True),
    *(_setting_option(name, setting) for name, setting in SETTINGS.items() if setting.flag),
]


def keywords_from(given: dict[str, Any]) -> dict[str, Any]:
    values = {option.name: given[option.name] for option in MODEL_OPTIONS}
    return {name: value for name, value in values.items() if value not in (None, ())}
