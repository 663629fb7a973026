"""One clear message for each way in which a command is expected to fail."""

import psycopg
from psycopg_pool import PoolTimeout

from rowcast.adapters.postgres.connection_checks import failure_reason
from rowcast.core.errors import RowcastError
from rowcast.core.terminal_text import printable


def explain(error: BaseException) -> str | None:
    """None for a fault in Rowcast itself, which deserves its traceback."""
    message = _message(error)
    return message and "\n".join(map(printable, message.splitlines()))


def _message(error: BaseException) -> str | None:
    match error:
        case BaseExceptionGroup():
            return _message(error.exceptions[0])
        case RowcastError(position=int() as position):
            return f"At character {position + 1} of the {error.field or 'input'}: {error.message}"
        case RowcastError():
            return error.message
        case PoolTimeout():
            return "The database does not answer."
        case psycopg.Error(diag=diagnostic) if diagnostic.message_primary:
            return "\n".join(filter(None, [diagnostic.message_primary, diagnostic.message_hint]))
        case psycopg.OperationalError():
            return f"The database can't be reached: {failure_reason(error)}"
        case psycopg.DataError() | UnicodeEncodeError():
            return "An argument holds a character that Postgres can't store."
        case OSError(filename=str() as path):
            return f"{path}: {error.strerror}"
    return None
