"""The options that fit an improved model again, without the search."""

from types import SimpleNamespace
from typing import Any

from mlr_app.analysis.design.spec import Spec
from mlr_app.cli.model_options import MODEL_OPTIONS
from mlr_app.cli.read_options import READ_OPTIONS, flags_for


def reproducing_options(spec: Spec, typed: dict[str, Any]) -> str:
    """The model's own, then those that were typed for the solver and for reading."""
    others = {name: value for name, value in typed.items() if name not in vars(spec)}
    wanted = SimpleNamespace(**vars(spec), **others)
    return flags_for(wanted, Spec("", ()), [*MODEL_OPTIONS, *READ_OPTIONS])
