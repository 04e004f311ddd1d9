"""The error for input that cannot be worked on at all."""


class InputError(ValueError):
    """Input is missing, oversized or of the wrong kind. The command line exits 2."""
