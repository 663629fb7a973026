"""Compares what the application committed with what receivers and a reader of the log got.

It knows only what those three saw, and nothing of Rowcast's queues. All times are from one process's clock.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from tests.chaos.groups import behind_in_batches, check_merges

# A frozen process may wake halfway through sending a request, which nothing can call back.
THAW_SECONDS = 5


class Change(NamedTuple):
    """`write_id` is never reused. A deletion carries that of the row's last write."""

    verb: str
    store: str
    account: int
    amount: int
    write_id: int


class Timing(NamedTuple):
    """A change was made after `written_at`, and committed between the other two times."""

    written_at: float
    commit_sent_at: float
    # Infinite if the COMMIT got no answer.
    commit_answered_at: float = inf


class Pause(NamedTuple):
    began_at: float
    returned_at: float
    resume_began_at: float
    resume_returned_at: float
    catch_up: bool

    def surely_skips(self, timing):
        is_inside = (
            self.returned_at < timing.commit_sent_at and timing.commit_answered_at < self.resume_began_at
        )
        return is_inside and not self.catch_up

    def may_skip(self, timing):
        overlaps = (
            self.began_at <= timing.commit_answered_at and timing.commit_sent_at <= self.resume_returned_at
        )
        return overlaps and not self.catch_up


class Request(NamedTuple):
    change: Change
    webhook_id: str
    event_id: str
    accepted: bool
    signed: bool = True
    at: float = 0.0
    # None if the sender had hung up by then, as it does when it is killed or its request times out.
    answered_at: float | None = None
    worker: str = ""
    # The ids of all the events in its batch, if it came in one.
    batch: tuple[str, ...] = ()
    previous_write_id: int | None = None

    @property
    def is_first_in_request(self):
        return not self.batch or self.batch[0] == self.event_id


class LoggedEvent(NamedTuple):
    event_id: str
    change: Change


@dataclass(frozen=True)
class Subscription:
    name: str
    store: str
    verbs: tuple[str, ...] = ("created", "updated", "deleted")
    least_amount: int = 0
    ordered: bool = False
    max_concurrency: int = 32
    # The least time that its receiver takes.
    answer_seconds: float = 0
    # What a resume may choose for `catchUp`. With nothing to choose from, it is never paused.
    catch_up: tuple[bool, ...] = ()
    max_events: int | None = None
    max_wait_ms: int = 0
    # One that coalesces must get all of its store's changes, or the checker can't tell what was merged.
    coalesce_ms: int | None = None
    to_broker: bool = False
    public: bool = False

    def wants(self, change):
        return change.store == self.store and change.verb in self.verbs and change.amount >= self.least_amount


@dataclass
class Verdict:
    owed: int
    requests: int
    # Accepted more than once, which at-least-once delivery allows.
    repeats: int = 0
    # Matching changes that surely fell within a pause that was not caught up.
    skipped: int = 0
    # Updates that arrived as part of a later one.
    merged: int = 0
    most_in_flight: int = 0
    # Requests that arrived while another process had one in flight.
    shared: int = 0
    # The changes that show each kind of fault.
    faults: dict[str, list[Change]] = field(default_factory=dict)


def owed_changes(subscription, journal, pauses, timings):
    """Those that must arrive. One whose commit overlaps the start or the end of a pause may go either way."""
    return [
        change
        for change in journal
        if subscription.wants(change) and not any(pause.may_skip(timings[change]) for pause in pauses)
    ]


def check(subscription, journal, requests, thaws=(), pauses=(), timings=None):
    """`journal` has each account's changes in commit order, and `requests` are in order of arrival."""
    matching = {change: place for place, change in enumerate(journal) if subscription.wants(change)}
    owed = owed_changes(subscription, journal, pauses, timings)
    skipped = {change for change in matching if any(pause.surely_skips(timings[change]) for pause in pauses)}
    firsts = [request for request in requests if request.is_first_in_request]
    in_flight = list(_in_flight(firsts))
    accepted = [request for request in requests if request.accepted]
    arrived = {request.change for request in accepted}
    merged_into, merge_faults = check_merges(matching, requests) if subscription.coalesce_ms else ({}, {})
    merged = {earlier for change in arrived for earlier in merged_into.get(change, ())}
    # What a webhook-id stands for.
    load = "batch" if subscription.max_events else "change"
    faults = {
        **merge_faults,
        "lost": [change for change in owed if change not in arrived and change not in merged],
        # Even a refused request must be about something that happened.
        "invented": [request.change for request in requests if request.change not in matching],
        "sent despite a pause": [request.change for request in requests if request.change in skipped],
        "badly signed": [request.change for request in requests if not request.signed],
        "changed webhook-id": _with_several(firsts, load, "webhook_id"),
        "changed event id": _with_several(requests, "change", "event_id"),
        # A receiver that drops repeats by their id would lose one of these.
        "shared webhook-id": _with_several(firsts, "webhook_id", load),
        "over maxEvents": [
            each.change for each in firsts if len(each.batch) > (subscription.max_events or 0)
        ],
        "out of order": _order_faults(subscription, accepted, matching, thaws),
        # A worker that has just thawed may use its old allowance once more.
        "over maxConcurrency": [
            request.change
            for request, count, _ in in_flight
            if count > subscription.max_concurrency
            and count > subscription.max_concurrency * (1 + _recent_thaws(request, thaws))
        ],
    }
    return Verdict(
        owed=len(owed),
        requests=len(firsts),
        merged=len(merged),
        repeats=len(accepted) - len(arrived),
        skipped=len(skipped),
        most_in_flight=max((count for _, count, _ in in_flight), default=0),
        shared=sum(workers > 1 for _, _, workers in in_flight),
        faults={kind: changes for kind, changes in faults.items() if changes},
    )


def _in_flight(requests):
    """Each answered request, with how many were open when it arrived and how many workers had sent those."""
    still_open = []
    for request in requests:
        if request.answered_at is not None:
            still_open = [*(other for other in still_open if other.answered_at > request.at), request]
            yield request, len(still_open), len({other.worker for other in still_open})


def _recent_thaws(request, thaws):
    return sum(0 <= request.at - thaw <= THAW_SECONDS for thaw in thaws)


def _with_several(requests, key, value):
    """The changes whose `key` came with another `value` than it first did."""
    first = {}
    return [
        request.change
        for request in requests
        if first.setdefault(getattr(request, key), getattr(request, value)) != getattr(request, value)
    ]


def _order_faults(subscription, accepted, places, thaws):
    if not subscription.ordered:
        return []
    if subscription.max_events:
        return list(behind_in_batches(accepted, places, lambda request: _recent_thaws(request, thaws)))
    return list(_out_of_order(accepted, places, thaws))


def _out_of_order(accepted, places, thaws):
    """Changes accepted after a later one of the same account. Only the newest may be repeated."""
    newest, seen = defaultdict(int), set()
    for request in accepted:
        change = request.change
        if (place := places.get(change)) is None:
            continue
        excused = change in seen and _recent_thaws(request, thaws)
        if place < newest[change.account] and not excused:
            yield change
        newest[change.account] = max(newest[change.account], place)
        seen.add(change)


def check_log(journal, timings, events, requests):
    """`events` are what a reader got who always asked for the ids after the last one that it had seen."""
    places = {change: place for place, change in enumerate(journal)}
    times_read = Counter(event.change for event in events)
    event_ids = {event.change: event.event_id for event in events}
    in_id_order = [event.change for event in sorted(events) if event.change in places]
    faults = {
        "missed by the cursor": [change for change in journal if change not in times_read],
        "invented": [change for change in times_read if change not in places],
        "logged twice": [change for change, count in times_read.items() if count > 1],
        "sent under another event id": [
            request.change
            for request in requests
            if event_ids.get(request.change, request.event_id) != request.event_id
        ],
        "out of their row's order": list(_behind_later_change_of_row(in_id_order, places)),
        "out of their store's order": list(_behind_later_change_of_store(in_id_order, timings)),
    }
    return {kind: changes for kind, changes in faults.items() if changes}


def _behind_later_change_of_row(in_id_order, places):
    newest = defaultdict(int)
    for change in in_id_order:
        if places[change] < newest[change.account]:
            yield change
        newest[change.account] = max(newest[change.account], places[change])


def _behind_later_change_of_store(in_id_order, timings):
    """A change is later if it was written after the other's commit, or after it in the same transaction.

    Transactions that overlap have no order to keep.
    """
    newest_in_store, newest_in_transaction = defaultdict(float), defaultdict(float)
    for change in in_id_order:
        written_at, _, answered_at = timings[change]
        # The time of its answer tells one transaction from another.
        transaction = (change.store, answered_at)
        if answered_at < newest_in_store[change.store] or (
            answered_at < inf and written_at < newest_in_transaction[transaction]
        ):
            yield change
        newest_in_store[change.store] = max(newest_in_store[change.store], written_at)
        newest_in_transaction[transaction] = max(newest_in_transaction[transaction], written_at)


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
