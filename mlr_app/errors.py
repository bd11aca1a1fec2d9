"""What reaches a user when input is refused."""


class InputError(ValueError):
    """Input that cannot be used. The message is plain text: the cause, then the remedy."""


OUT_OF_MEMORY = "There is not enough memory for this. Use fewer rows, columns or terms."
