"""What reaches a user when input is refused."""

import difflib
from collections.abc import Collection, Iterable


class InputError(ValueError):
    """Input that cannot be used. The message is plain text: the cause, then the remedy."""


OUT_OF_MEMORY = "There is not enough memory for this. Use fewer rows, columns or terms."


def refuse_unknown(noun: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, list(known), 1)
            hint = f'Did you mean "{close[0]}"?' if close else f"Choose from {', '.join(known)}."
            raise InputError(f'There is no {noun} "{name}". {hint}')
