"""The one error that reaches a user."""


class InputError(ValueError):
    """Input that cannot be used. The message is plain text: the cause, then the remedy."""
