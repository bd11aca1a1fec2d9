"""Derived values are kept with the immutable object that they come from, and go when it does."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])


class lazy(cached_property[T]):
    """A `cached_property` without Python 3.11's lock, on which every user's fit would queue."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()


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
