"""The only two reasons for one store's event to wait for another store's.

One row's events keep their order when the row moves between stores, and a `truncated` event keeps its place
among all the events of its table. Both are judged by row keys, which `rowcast.row_key` describes.

An inbox row that stays out of a batch leaves marks: numbers that stand for its table row and for its table.
A later inbox row may join the batch only if none of the marks that it looks for has been left.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence

from rowcast.core.routing.backlog import Backlog, StoreBacklog

_ROW_BITS = (1 << 40) - 1
_SEVERAL_STORES = object()


def _marks_left_by(row_key: int, earlier_key: int | None) -> tuple[int, ...]:
    """The row's key, its table's mark (that key with the row bits cleared), and any key it had before."""
    table = row_key & ~_ROW_BITS
    return (row_key, table) if earlier_key is None else (row_key, table, earlier_key)


def _marks_sought_by(row_key: int, earlier_key: int | None) -> tuple[int, ...]:
    table, row = row_key & ~_ROW_BITS, row_key & _ROW_BITS
    if row < 2:
        # A truncation waits for every row of its table. An event about no row waits only for a truncation.
        return (table if row else table | 1,) if row_key else ()
    return (row_key, table | 1) if earlier_key is None else (row_key, table | 1, earlier_key)


class Barriers:
    """Says which rows of one batch must wait. The batch has each store's `shares[store]` oldest rows."""

    def __init__(self, backlog: Backlog, shares: Mapping[str, int]) -> None:
        self._stores = backlog.stores
        # For each mark, the position of the earliest waiting row that has left it.
        self.marks: dict[int, int] = {}
        newest = max(self._stores[id].positions[count - 1] for id, count in shares.items())
        overtaken = {
            id: range(first, bisect_left(store.positions, newest))
            for id, store in self._stores.items()
            if (first := shares.get(id, 0)) < len(store.positions) and store.positions[first] < newest
        }
        if overtaken:
            self._mark_overtaken(overtaken, shares)

    def leave_waiting(self, store_id: str, index: int) -> None:
        """Leaves the marks of a row that was chosen for the batch, but is not matched after all."""
        store = self._stores[store_id]
        position = store.positions[index]
        for mark in _marks_left_by(store.row_keys[index], store.earlier_keys.get(position)):
            self._mark(mark, position)

    def blocks(self, store_id: str, index: int) -> bool:
        store = self._stores[store_id]
        position = store.positions[index]
        sought = _marks_sought_by(store.row_keys[index], store.earlier_keys.get(position))
        return any(self.marks.get(mark, position) < position for mark in sought)

    def _mark_overtaken(self, overtaken: Mapping[str, range], shares: Mapping[str, int]) -> None:
        """There may be millions of such rows, so set operations first find the few stores that matter."""
        seekers: dict[int, object] = {}
        for id, count in shares.items():
            for mark in _sought_in_store(self._stores[id], count):
                seekers[mark] = id if seekers.get(mark, id) == id else _SEVERAL_STORES
        sought = set(seekers)
        has_truncation = any(not mark & _ROW_BITS for mark in sought)

        for id, indexes in overtaken.items():
            store = self._stores[id]
            row_keys = store.row_keys[indexes.start : indexes.stop]
            positions = store.positions[indexes.start : indexes.stop]
            earlier = sorted((at, key) for at, key in store.earlier_keys.items() if at >= positions[0])
            columns: list[tuple[Sequence[int], Sequence[int]]] = [
                (row_keys, positions),
                ([key for _, key in earlier], [at for at, _ in earlier]),
            ]
            if has_truncation:
                columns.append(([key & ~_ROW_BITS for key in row_keys], positions))
            for marks, their_positions in columns:
                # A store's own waiting rows come after those that it has in the batch.
                if met := [mark for mark in sought.intersection(marks) if seekers[mark] != id]:
                    first_at = dict(zip(reversed(marks), reversed(their_positions), strict=True))
                    for mark in met:
                        self._mark(mark, first_at[mark])

    def _mark(self, mark: int, position: int) -> None:
        self.marks[mark] = min(self.marks.get(mark, position), position)


def _sought_in_store(store: StoreBacklog, count: int) -> set[int]:
    rows = zip(store.row_keys[:count], map(store.earlier_keys.get, store.positions[:count]), strict=True)
    return {mark for row in rows for mark in _marks_sought_by(*row)}
