"""Claims the heads of stores' lookup queues, and reads their views. None of it needs the match lock."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import msgspec
import psycopg

from rowcast.adapters.postgres.database import Connection, indexed_transaction
from rowcast.adapters.postgres.event_rows import fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import MAX_EVENT_BYTES
from rowcast.core.exposures.drafts import Draft, decode_fields
from rowcast.core.exposures.pacing import Step, Tier
from rowcast.core.exposures.rules import ExposureRules

QUERIES = load_queries("public_matching")
# After this long a statement starts on no further store, so that what it has read can be sent.
_BUDGET_SECONDS = 0.15


@dataclass
class Turn:
    """The oldest events in one store's queue."""

    step: Step
    positions: list[int] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    seconds: float = 0
    # The lookups that have yet to answer.
    unanswered: int = 0
    error: str | None = None


async def claim_turns(connection: Connection, tier: Tier) -> list[Turn]:
    limits = {"tier": tier.name, "most_events": tier.most_events, "seconds": tier.claim_seconds}
    async with indexed_transaction(connection):
        rows = await fetch_rows(connection, QUERIES["claim"], limits)
    turns: dict[str, Turn] = {}
    for row in rows:
        step, position, queued = Step(*row[:5]), row[5], row[6:]
        turn = turns.setdefault(step.store_id, Turn(step))
        # An erasure may have emptied the queue.
        if position is not None:
            type_, at, data, changed, previous, *rest = queued
            turn.positions.append(position)
            turn.drafts.append(
                Draft(step.store_id, type_, at, decode_fields(data), changed, decode_fields(previous), *rest)
            )
    return list(turns.values())


async def look_up(
    connection: Connection, tier: Tier, turns: list[Turn], exposures: Mapping[str, ExposureRules]
) -> None:
    """Completes the drafts, and notes in each store's step how it went, if there was time for it."""
    wanted = [(turn, *each) for turn in turns for each in _prepare(turn, exposures)]
    for (turn, rules, drafts), (seconds, error, documents, cut) in zip(
        wanted, await _run(connection, tier, wanted) if wanted else [], strict=False
    ):
        turn.seconds += seconds
        turn.unanswered -= 1
        if error:
            turn.error = turn.error or f"{rules.type}: {error}"
            continue
        for draft, document, is_cut in zip(drafts, documents, cut, strict=True):
            if document is not None:
                rules.add_looked_up(draft, decode_fields(document), is_cut=is_cut)
                await _bound(connection, draft)
    for turn in turns:
        if turn.error:
            turn.step.fail(turn.error, turn.seconds)
        elif not turn.unanswered:
            turn.step.succeed(turn.positions, turn.seconds)


def _prepare(turn: Turn, exposures: Mapping[str, ExposureRules]) -> list[tuple[ExposureRules, list[Draft]]]:
    """Brings the drafts up to date with their exposures, and groups those that need a lookup."""
    # An exposure that has been removed makes no more events, whether they waited here or in the inbox.
    turn.drafts = [
        draft
        for draft in turn.drafts
        if draft.type in exposures and exposures[draft.type].resource == draft.source_resource
    ]
    by_type = defaultdict(list)
    for draft in turn.drafts:
        rules = exposures[draft.type]
        rules.narrow(draft)
        if rules.lookup_fields and rules.lookup_problem:
            turn.error = f"{rules.type}: {rules.lookup_problem}."
            return []
        if rules.lookup_fields and draft.has_row:
            by_type[draft.type].append(draft)
    turn.unanswered = len(by_type)
    return [(exposures[type_], drafts) for type_, drafts in by_type.items()]


async def _run(
    connection: Connection, tier: Tier, wanted: list[tuple[Turn, ExposureRules, list[Draft]]]
) -> list[psycopg.rows.TupleRow]:
    requests = [
        {
            "store_id": turn.step.store_id,
            "lookup": rules.lookup,
            "key": rules.lookup_key,
            "fields": rules.lookup_fields,
            "by_store": rules.lookup_by_store,
            "resource_ids": [draft.source_resource_id for draft in drafts],
        }
        for turn, rules, drafts in wanted
    ]
    parameters = {"requests": msgspec.json.encode(requests).decode(), "budget_seconds": _BUDGET_SECONDS}
    try:
        # The rollback undoes any setting that a view's function has changed.
        async with connection.transaction(force_rollback=True):
            await connection.execute(
                QUERIES["limit_lookups"], {"milliseconds": str(int(tier.timeout_seconds * 1000))}
            )
            return await fetch_rows(connection, QUERIES["run_lookups"], parameters)
    except psycopg.errors.QueryCanceled:
        # The time ran out between lookups, or while the answer was sent. Blaming the first ensures progress.
        return [(tier.timeout_seconds, "It ran out of time.", None, None)]


async def _bound(connection: Connection, draft: Draft) -> None:
    """The table's fields and the view's each fit in an event, but together they may not."""
    data, previous = msgspec.json.encode(draft.data), msgspec.json.encode(draft.previous)
    if len(data) + len(previous) >= MAX_EVENT_BYTES:
        whole = {"data": data.decode(), "previous": previous.decode()}
        ((cut_data, cut_previous),) = await fetch_rows(connection, QUERIES["bound"], whole)
        draft.data, draft.previous = decode_fields(cut_data), decode_fields(cut_previous)
        # This also removes the member by which `bound` marks a dropped field, which is no listed field.
        draft.data.pop("_truncated", None)
        draft.previous.pop("_truncated", None)
        draft.truncated = True
