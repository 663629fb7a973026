"""Limits on how many of something a store may have going at once, in this process."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rowcast.core.errors import TooManyRequests


@contextmanager
def counted(counts: Counter[str], store_id: str, limit: int, refusal: str) -> Iterator[None]:
    if counts[store_id] >= limit:
        raise TooManyRequests(refusal)
    counts[store_id] += 1
    try:
        yield
    finally:
        counts[store_id] -= 1
