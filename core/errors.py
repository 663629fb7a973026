"""Errors that are meant for the user. Each face turns them into its own form, with no traceback."""


class RowcastError(Exception):
    def __init__(self, message: str, *, field: str | None = None, position: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.position = position


class InvalidInput(RowcastError):
    """A request, setting or file that can't be taken as it is."""


class NotAuthenticated(RowcastError):
    """No credential, or one that is unknown or revoked."""


class Forbidden(RowcastError):
    """A valid credential without the needed scope."""


class NotFound(RowcastError):
    """No such object in the caller's store."""


class Conflict(RowcastError):
    """The request is well formed, but the current state rules it out."""


class PreconditionFailed(Conflict):
    """The object was edited after the caller read it."""


class Expired(RowcastError):
    """Retention has removed what was asked for."""


class Unavailable(RowcastError):
    """The database or another part of the set-up isn't ready."""


class TooManyRequests(Unavailable):
    """The caller is at a limit on how much it may do at once. The same request can succeed later."""
