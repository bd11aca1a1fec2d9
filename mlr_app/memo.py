"""Derived values are kept with the immutable object that they come from, and go when it does."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from mlr_core.lazy import lazy

__all__ = ["lazy", "remembered"]

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(latest: int = 1) -> Callable[[Function], Function]:
    """Keep a function's latest values on its first argument, keyed by the others."""

    def decorate(compute: Function) -> Function:
        @wraps(compute)
        def recall(owner: object, *arguments: object) -> object:
            kept = vars(owner).setdefault(f"{compute.__module__}.{compute.__qualname__}", [])
            for known, value in kept:
                if known == arguments:
                    return value
            del kept[latest - 1 :]  # an old value goes before the new one is built
            value = compute(owner, *arguments)
            kept.insert(0, (arguments, value))
            return value

        return cast(Function, recall)

    return decorate
