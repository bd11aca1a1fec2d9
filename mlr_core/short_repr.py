"""A short `repr` for records that hold big arrays."""

from dataclasses import fields
from typing import Any

import numpy as np

SHOWN = 8  # the most entries that are printed


class ShortRepr:
    """A base for dataclasses declared with `repr=False`. It shows big values by their shape."""

    def __repr__(self: Any) -> str:
        shown = (
            f"{each.name}={_brief(getattr(self, each.name))}" for each in fields(self) if each.repr
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and len(value) <= SHOWN:
            return f"[{', '.join(f'{number:.6g}' for number in value)}]"
        return f"<array {' x '.join(map(str, value.shape))}>"
    if isinstance(value, tuple | list) and len(value) > SHOWN:
        return f"<{len(value)} items>"
    return repr(value)
