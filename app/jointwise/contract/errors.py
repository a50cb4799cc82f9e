"""Faults that a caller can act on. Each message names the cause and what to do."""


class JointwiseError(Exception):
    """The base of every expected fault."""


class InvalidInput(JointwiseError):
    """The request, file or table cannot be used as it is."""


class NotFound(JointwiseError):
    """The named thing does not exist."""


class Conflict(JointwiseError):
    """The request contradicts what is stored."""


class Unavailable(JointwiseError):
    """The service cannot do this now; the same request may succeed later."""
