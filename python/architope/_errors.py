class DataError(ValueError):
    """Bad data or a bad file. The message names the cause and the remedy."""


class UsageError(ValueError):
    """A bad keyword."""


class ArchitopeWarning(UserWarning):
    """Something about the data that may make a result less trustworthy."""
