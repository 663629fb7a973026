"""ULIDs for events, deliveries and everything else that Rowcast names."""

import re
import secrets
from collections.abc import Iterator
from datetime import datetime

from ulid import ULID

BEFORE_ALL_IDS = "0"
AFTER_ALL_IDS = "8"
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_ENDINGS = [first + second for first in _ALPHABET for second in _ALPHABET]
_ULID = re.compile(f"[0-7][{_ALPHABET}]{{25}}")


def new_id() -> str:
    return str(ULID())


def is_id(text: str) -> bool:
    return _ULID.fullmatch(text) is not None


def lowest_id_at(moment: datetime) -> str:
    """An id below every id minted at or after `moment`."""
    milliseconds = max(0, int(moment.timestamp() * 1000))
    return str(ULID.from_int(milliseconds << 80))


def rising_ids(after: str, now: datetime) -> Iterator[str]:
    """Endless, strictly rising ids above `after`, even if the clock has stepped back since it was minted."""
    number = int(ULID.from_datetime(now))
    if after != BEFORE_ALL_IDS:
        number = max(number, int(ULID.from_str(after)) + 1)
    return _count_from(number)


def fresh_ids(now: datetime) -> Iterator[str]:
    """Endless, rising ids from a random start, which no other call repeats whatever the clock does."""
    return _count_from(int(ULID.from_str(lowest_id_at(now))) + secrets.randbits(79))


def _count_from(number: int) -> Iterator[str]:
    while True:
        # Encoding a ULID is slow. 1,024 ids in a row differ only in their last two characters, so the
        # rest is encoded once for all of them.
        stem, first = str(ULID.from_int(number))[:-2], number % len(_ENDINGS)
        for ending in _ENDINGS[first:]:
            yield stem + ending
        number += len(_ENDINGS) - first
