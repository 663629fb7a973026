"""Describes a handler's failure. The exception's own message is left out, as it may quote a row."""

import sysconfig
import traceback
from datetime import timedelta
from pathlib import Path

import psycopg

from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import LONGEST_HOLD
from rowcast.core.handlers.events import Undecodable

_MAX_LENGTH = 1000
_SHORTEST_RETRY_SECONDS = 1.0
_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(Path(__file__).parent))


class Failure(Exception):
    """Fails an attempt with a message that is kept and shown. `retry=False` makes a dead letter."""

    def __init__(self, message: str, *, retry: bool = True) -> None:
        super().__init__(message)
        self.retry = retry


class Retry(Exception):
    """Asks to be called again after so many seconds. It is not a failure, and spends no attempt."""

    def __init__(self, after: float | timedelta) -> None:
        seconds = after.total_seconds() if isinstance(after, timedelta) else after
        if not isinstance(seconds, int | float) or not seconds <= LONGEST_HOLD.total_seconds():
            raise InvalidInput(f"after takes seconds or a timedelta, up to 30 days, not {after!r}.")
        super().__init__(seconds)
        # With no wait at all, a handler that always asks would keep a worker busy, and `drain` running.
        self.after = max(float(seconds), _SHORTEST_RETRY_SECONDS)


class Overdue(Exception):
    """A handler has used up its time."""


def describe_failure(error: BaseException) -> str:
    if isinstance(error, Failure | Overdue | Undecodable):
        return str(error).replace("\0", "").encode(errors="replace").decode()[:_MAX_LENGTH]
    what = type(error).__name__
    if isinstance(error, psycopg.Error) and error.diag.constraint_name:
        what += f" of {error.diag.constraint_name}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _is_the_applications(frame.filename)]
    if not frames:
        return what
    frame = (own or frames)[-1]
    return f"{what} in {frame.name}, {Path(frame.filename).name} line {frame.lineno}"


def _is_the_applications(filename: str) -> bool:
    # Compiled libraries, such as psycopg's, name their sources by relative paths.
    return filename.endswith(".py") and not filename.startswith(_LIBRARY_FOLDERS)
