"""The options that describe a model, and the spec that they come to for a given table."""

from typing import Any

import click

from mlr_app.analysis.defaults import default_features, default_target
from mlr_app.analysis.notes import left_out_note
from mlr_app.analysis.spec import Spec
from mlr_app.reading import Table

MODEL_OPTIONS = [
    click.Option(["--target"], metavar="COL", help="[default: the last usable numeric column]"),
    click.Option(
        ["--feature", "features"],
        multiple=True,
        metavar="COL",
        help="Repeat for each. [default: the other usable columns]",
    ),
    click.Option(["--no-intercept"], is_flag=True, help="Fit through the origin."),
    click.Option(["--degree"], default=1, metavar="N", help="Powers of numeric features, up to N."),
    click.Option(
        ["--power", "powers"],
        multiple=True,
        type=(str, int),
        metavar="COL N",
        help="Powers of one feature, up to N.",
    ),
    click.Option(
        ["--interaction", "interactions"],
        multiple=True,
        nargs=2,
        metavar="COL COL",
        help="The product of two features.",
    ),
    click.Option(["--log", "logged"], multiple=True, metavar="COL", help="Take the logarithm."),
    click.Option(["--categorical"], multiple=True, metavar="COL", help="Numbers as categories."),
    click.Option(
        ["--reference", "references"],
        multiple=True,
        nargs=2,
        metavar="COL LEVEL",
        help="A category's reference level.",
    ),
    click.Option(["--weights"], metavar="COL", help="Weigh each row by this column."),
    click.Option(
        ["--exclude-line", "excluded_lines"],
        multiple=True,
        type=int,
        metavar="N",
        help="Leave out the row at this line of the file.",
    ),
    click.Option(["--hold-out"], default=0.0, metavar="SHARE", help="Rows kept back, such as 0.2."),
    click.Option(["--seed"], default=0, metavar="N", help="For the hold-out and SGD's batches."),
    click.Option(["--robust"], is_flag=True, help="HC3 standard errors."),
]


def spec_from(given: dict[str, Any], table: Table) -> tuple[Spec, list[str]]:
    """The spec, and notes on the columns that were chosen for the user."""
    find, notes = table.find, []
    features = tuple(map(find, given["features"]))
    interactions = tuple((find(first), find(second)) for first, second in given["interactions"])
    interacting = tuple(name for pair in interactions for name in pair)
    categorical = tuple(map(find, given["categorical"]))
    weights = None if given["weights"] is None else find(given["weights"])
    taken = (weights,) if weights else ()

    if given["target"] is None:
        target = default_target(table, (*features, *interacting, *categorical, *taken))
        notes.append(f'The target is "{target}", the last usable numeric column.')
    else:
        target = find(given["target"])
    if not features:
        choice = default_features(table, target, taken)
        features = choice.features
        notes += left_out_note(
            {name: why for name, why in choice.left_out.items() if name not in interacting}
        )
    spec = Spec(
        target=target,
        features=tuple(dict.fromkeys(features + interacting)),
        intercept=not given["no_intercept"],
        degree=given["degree"],
        powers=tuple((find(name), degree) for name, degree in given["powers"]),
        interactions=interactions,
        logged=tuple(map(find, given["logged"])),
        categorical=categorical,
        references=tuple((find(name), level) for name, level in given["references"]),
        weights=weights,
        excluded_lines=given["excluded_lines"],
        hold_out=given["hold_out"],
        seed=given["seed"],
        robust=given["robust"],
    )
    return spec, notes
