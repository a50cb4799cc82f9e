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


class DatabaseDown(Unavailable):
    """The database refuses, hangs or has no room."""

    def __init__(self, detail: str = "The database cannot be reached or written to. Try again.") -> None:
        super().__init__(detail)


class Overloaded(Unavailable):
    """More is waiting than can be answered soon."""

    def __init__(self, detail: str = "The service is overloaded. Nothing was done; try again.") -> None:
        super().__init__(detail)


class Unauthorized(JointwiseError):
    """The key is missing, unknown or revoked."""

    def __init__(self, detail: str = "Send a valid key as 'Authorization: Bearer KEY' or 'X-API-Key: KEY'.") -> None:
        super().__init__(detail)


class Forbidden(JointwiseError):
    """The key's role does not allow this."""


class TooLarge(InvalidInput):
    """The body is past its route's limit."""
