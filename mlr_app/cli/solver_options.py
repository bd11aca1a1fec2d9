"""The options that pick a solver and its hyperparameters."""

from typing import Any

import click

from mlr_app import phrases
from mlr_app.analysis.solvers import METHODS, make_solver
from mlr_app.errors import InputError
from mlr_core import Solver

# Each is named after a solver's field, and is None unless it is given.
SETTINGS = [
    click.Option(["--learning-rate"], type=float, metavar="R", help="[default: from the data]"),
    click.Option(["--iterations"], type=int, metavar="N", help="At most. [default: 1000]"),
    click.Option(
        ["--no-scale", "standardise"],
        flag_value=False,
        default=None,
        help="Descend in the columns' own units.",
    ),
    click.Option(["--momentum"], type=float, metavar="M", help="[default: from the data]"),
    click.Option(["--nesterov"], is_flag=True, default=None, help="Nesterov's momentum."),
    click.Option(["--batch-size"], type=int, metavar="N", help="[default: from the data]"),
    click.Option(["--decay"], type=float, metavar="D", help="Of SGD's rate; 0 for none."),
    click.Option(["--alpha"], type=float, metavar="A", help="[default: by cross-validation]"),
    click.Option(["--l1-ratio"], type=float, metavar="R", help="[default: 0.5]"),
]
SOLVER_OPTIONS = [
    click.Option(["--solver"], type=click.Choice(METHODS), default="auto", show_default=True),
    *SETTINGS,
]


def solver_from(given: dict[str, Any]) -> Solver:
    name = given["solver"]
    settings = {"seed": given["seed"]} if "seed" in METHODS[name].settings else {}
    for option in SETTINGS:
        if given[option.name] is None:
            continue
        if option.name not in METHODS[name].settings:
            owners = [each for each, method in METHODS.items() if option.name in method.settings]
            raise InputError(
                f"{option.opts[0]} belongs to {phrases.listing(owners)}, but the solver is {name}. "
                f"Use --solver {owners[0]}, or drop the option."
            )
        settings[option.name] = given[option.name]
    return make_solver(name, **settings)
