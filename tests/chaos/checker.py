"""Compares what the application committed with what receivers got. It never reads Rowcast's tables."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

# A frozen process may wake halfway through sending a request, which nothing can call back.
THAW_SECONDS = 5


class Change(NamedTuple):
    """`write_id` is never reused. A deletion carries that of the row's last write."""

    verb: str
    store: str
    account: int
    amount: int
    write_id: int


class Request(NamedTuple):
    change: Change
    webhook_id: str
    event_id: str
    accepted: bool
    signed: bool = True
    at: float = 0.0


@dataclass(frozen=True)
class Subscription:
    name: str
    store: str
    verbs: tuple[str, ...] = ("created", "updated", "deleted")
    least_amount: int = 0
    ordered: bool = False

    def wants(self, change):
        return change.store == self.store and change.verb in self.verbs and change.amount >= self.least_amount


@dataclass
class Verdict:
    owed: int
    requests: int
    # Accepted more than once, which at-least-once delivery allows.
    repeats: int = 0
    # The changes that show each kind of fault.
    faults: dict[str, list[Change]] = field(default_factory=dict)


def check(subscription, journal, requests, thaws=()):
    """`journal` has each account's changes in commit order, and `requests` are in order of arrival."""
    owed = {change: place for place, change in enumerate(journal) if subscription.wants(change)}
    accepted = [request for request in requests if request.accepted]
    arrived = {request.change for request in accepted}
    faults = {
        "lost": [change for change in owed if change not in arrived],
        # Even a refused request must be about something that happened.
        "invented": [request.change for request in requests if request.change not in owed],
        "badly signed": [request.change for request in requests if not request.signed],
        "changed webhook-id": _with_several(requests, "change", "webhook_id"),
        "changed event id": _with_several(requests, "change", "event_id"),
        # A receiver that drops repeats by their id would lose one of these.
        "shared webhook-id": _with_several(requests, "webhook_id", "change"),
        "out of order": list(_out_of_order(accepted, owed, thaws)) if subscription.ordered else [],
    }
    found = {kind: changes for kind, changes in faults.items() if changes}
    return Verdict(len(owed), len(requests), len(accepted) - len(arrived), found)


def _with_several(requests, key, value):
    """The changes whose `key` came with another `value` than it first did."""
    first = {}
    return [
        request.change
        for request in requests
        if first.setdefault(getattr(request, key), getattr(request, value)) != getattr(request, value)
    ]


def _out_of_order(accepted, places, thaws):
    """Changes accepted after a later one of the same account. Only the newest may be repeated."""
    newest, seen = defaultdict(int), set()
    for request in accepted:
        change = request.change
        if (place := places.get(change)) is None:
            continue
        excused = change in seen and any(0 <= request.at - thaw <= THAW_SECONDS for thaw in thaws)
        if place < newest[change.account] and not excused:
            yield change
        newest[change.account] = max(newest[change.account], place)
        seen.add(change)


def journal_faults(journal, accounts, committed, undone):
    """Tests the journal itself, against the table and against what the writers were told.

    A write whose COMMIT got no answer is in neither `committed` nor `undone`: the journal alone decides it.
    """
    replayed, impossible = {}, 0
    for change in journal:
        impossible += (change.verb == "created") == (change.account in replayed)
        replayed[change.account] = change[1:]
        if change.verb == "deleted":
            del replayed[change.account]
    counts = {
        "changes that can't follow the one before": impossible,
        "rows that differ from the table": len(set(replayed.values()) ^ set(accounts)),
        "committed writes missing": len(set(committed) - set(journal)),
        "rolled-back writes present": len(set(undone) & set(journal)),
    }
    return [f"The journal has {count} {kind}" for kind, count in counts.items() if count]
