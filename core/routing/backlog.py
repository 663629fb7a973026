"""What waits in the inbox, store by store, and the share of the next batch that each store gets."""

import heapq
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import islice, repeat

EVENTS_IN_A_BATCH = 2000
_STORES_IN_A_BATCH = 500
# Smaller shares would cost more in loading routes and counting than they give in fairness.
_SMALLEST_SHARE = 64
_BATCHES_BY_AGE = 7


class StoreBacklog:
    """One store's waiting rows, oldest first. It holds two numbers for each, so millions fit in memory."""

    __slots__ = ("earlier_keys", "positions", "quota", "row_keys")

    def __init__(self) -> None:
        self.positions = array("q")
        # See `rowcast.row_key`.
        self.row_keys = array("q")
        # For the position of each update that changed a key, the row key that its row had before.
        self.earlier_keys: dict[int, int] = {}
        # The most rows worth reading for one batch. It is low for a store whose rows are costly to match.
        self.quota = EVENTS_IN_A_BATCH


class Backlog:
    def __init__(self) -> None:
        # In the order of their turns.
        self.stores: dict[str, StoreBacklog] = {}
        self.size = 0
        self._batches_by_age = 0

    @property
    def oldest_position(self) -> int | None:
        return min((store.positions[0] for store in self.stores.values()), default=None)

    def add(
        self, store_id: str, positions: Sequence[int], row_keys: Sequence[int], earlier_keys: dict[int, int]
    ) -> None:
        store = self.stores.get(store_id) or self.stores.setdefault(store_id, StoreBacklog())
        is_late = bool(store.positions) and positions[0] < store.positions[-1]
        store.positions.extend(positions)
        store.row_keys.extend(row_keys)
        store.earlier_keys |= earlier_keys
        self.size += len(positions)
        if is_late:
            _sort_tail(store, positions[0])

    def choose(self) -> dict[str, int]:
        """How many of its oldest rows each store has in the next batch.

        Up to half of the batch goes to the stores with the fewest rows, so a quiet store waits for no
        turn. The rest goes to the others in rotation.
        """
        wanted = {id: min(len(store.positions), store.quota) for id, store in self.stores.items()}
        if sum(wanted.values()) <= EVENTS_IN_A_BATCH and len(wanted) <= _STORES_IN_A_BATCH:
            return wanted

        shares: dict[str, int] = {}
        room = EVENTS_IN_A_BATCH
        smallest_first = sorted(wanted, key=lambda id: len(self.stores[id].positions))
        for id in smallest_first[: _STORES_IN_A_BATCH // 2]:
            is_too_large = self._batches_by_age > 0 and wanted[id] > _SMALLEST_SHARE
            if is_too_large or room - wanted[id] < EVENTS_IN_A_BATCH // 2:
                break
            shares[id] = wanted.pop(id)
            room -= shares[id]
        share_rest = self._share_by_age if self._batches_by_age else self._share_in_rotation
        return shares | share_rest(wanted, room, _STORES_IN_A_BATCH - len(shares))

    def note_batch(self, size: int, blocked: int) -> None:
        """When many rows move between stores, barriers block much of a batch that is shared in rotation.

        The next few batches then take the oldest rows, which no barrier blocks.
        """
        if self._batches_by_age:
            self._batches_by_age -= 1
        elif blocked > size / 4:
            self._batches_by_age = _BATCHES_BY_AGE

    def _share_in_rotation(self, wanted: dict[str, int], room: int, most_stores: int) -> dict[str, int]:
        # Including the store with the oldest row ensures that a batch makes progress.
        oldest = sorted(wanted, key=lambda id: self.stores[id].positions[0])[:1]
        share = max(_SMALLEST_SHARE, room // max(1, len(wanted)))
        shares: dict[str, int] = {}
        for id in dict.fromkeys([*oldest, *wanted]):
            if room <= 0 or len(shares) >= most_stores:
                break
            shares[id] = min(wanted[id], share)
            room -= shares[id]
        return shares

    def _share_by_age(self, wanted: dict[str, int], room: int, most_stores: int) -> dict[str, int]:
        rows = heapq.merge(
            *(zip(self.stores[id].positions[:count], repeat(id)) for id, count in wanted.items())
        )
        shares: Counter[str] = Counter()
        for _, id in islice(rows, room):
            if len(shares) >= most_stores:
                break
            shares[id] += 1
        return shares

    def remove(self, store_id: str, count: int) -> None:
        """Forgets the store's oldest rows, and sends the store to the back of the line."""
        store = self.stores.pop(store_id)
        if store.earlier_keys:
            for position in store.positions[:count]:
                store.earlier_keys.pop(position, None)
        del store.positions[:count], store.row_keys[:count]
        self.size -= count
        if store.positions:
            self.stores[store_id] = store


def _sort_tail(store: StoreBacklog, lowest_new: int) -> None:
    # The new rows are at the end and none is below `lowest_new`, so bisecting still finds where it belongs.
    start = bisect_left(store.positions, lowest_new)
    positions, row_keys = zip(
        *sorted(zip(store.positions[start:], store.row_keys[start:], strict=True)), strict=True
    )
    store.positions[start:], store.row_keys[start:] = array("q", positions), array("q", row_keys)
