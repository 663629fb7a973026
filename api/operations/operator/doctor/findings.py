"""What a check is given, and what it reports."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from rowcast.adapters.postgres.database import Connection
from rowcast.api.operations.operator.vitals import Vitals
from rowcast.core.settings import Settings

MOST_NAMED = 10


@dataclass(frozen=True)
class Installation:
    """What is being checked. Its schema is known to be up to date."""

    connection: Connection
    settings: Settings
    vitals: Vitals


@dataclass(frozen=True)
class Finding:
    """A fault loses or holds up events. A warning is a risk, or trouble at a receiver's end."""

    level: Literal["ok", "warning", "fault"]
    text: str
    cure: str | None = None


Check = Callable[[Installation], AsyncIterator[Finding]]


def format_names(names: Sequence[str]) -> str:
    """The first few, and how many more there are. One cause can affect thousands."""
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"
