"""The inbox positions at which a row may yet appear.

A writer takes a position before it commits, so rows appear out of order. A scan therefore covers everything
after its cursor, and the gaps before it. A gap is closed once the writers that could fill it have ended.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

LAST_POSITION = 2**63 - 1
# A writer that stays open for hours keeps every gap open. Beyond this many, the oldest are joined.
_MOST_GAPS = 1000


class Gaps:
    def __init__(self) -> None:
        self.cursor = 0
        self._gaps: list[tuple[int, int]] = []

    def __bool__(self) -> bool:
        return bool(self._gaps)

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The first and last position of each range to scan, in order."""
        return [*self._gaps, (self.cursor + 1, LAST_POSITION)]

    def note_scan(self, found: Sequence[int], through: int) -> None:
        """`found` is sorted, and `through` is the highest position that the scan has covered."""
        ranges = [*self._gaps, (self.cursor + 1, through)] if through > self.cursor else self._gaps
        self.cursor = max(self.cursor, through)
        self._gaps = []
        for first, last in ranges:
            inside = found[bisect_left(found, first) : bisect_right(found, last)]
            if len(inside) > last - first:
                continue
            for position in (*inside, last + 1):
                if position > first:
                    self._add(first, position - 1)
                first = position + 1

    def close_through(self, position: int) -> None:
        self._gaps = [(max(first, position + 1), last) for first, last in self._gaps if last > position]

    def join_before(self, oldest_known: int) -> None:
        """Merges the gaps before `oldest_known` into one, if there are too many.

        The merged range covers more than the gaps did. That is safe, because no row that is already known
        lies before `oldest_known`, so none is found twice.
        """
        if len(self._gaps) > _MOST_GAPS and (count := bisect_left(self._gaps, (oldest_known, 0))):
            self._gaps[:count] = [(self._gaps[0][0], self._gaps[count - 1][1])]

    def _add(self, first: int, last: int) -> None:
        if self._gaps and self._gaps[-1][1] == first - 1:
            first, _ = self._gaps.pop()
        self._gaps.append((first, last))
