"""Stops runs that cause one another without end.

A chain is an event's runs, the runs for the events that those cause, and so on. Its length is limited by each
event's `depth`. Its runs are counted in the database, so that the limit on them holds across workers.
"""

from rowcast.adapters.postgres.database import Connection, Database, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.flow.run import Run
from rowcast.core.delivery.attempts import Outcome
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows.shapes import MAX_DEPTH, MAX_RUNS_IN_CHAIN

QUERIES = load_queries("chains")


def refuse_if_too_deep(event: LoggedEvent) -> Outcome | None:
    if event.depth < MAX_DEPTH:
        return None
    return _refusal(f"This run would follow {MAX_DEPTH} others that each caused the next.")


async def join_chain(run: Run, *, is_retry: bool) -> Outcome | None:
    """Finds the chain of a run that is about to begin, and counts the run. Fails if the chain is full."""
    if run.event.depth == 0:
        return None
    values = {"event_id": run.event.id, "begun": 0 if is_retry else 1, "most": MAX_RUNS_IN_CHAIN}
    async with run.database.connection() as connection:
        cursor = await connection.execute(QUERIES["begin_run"], values)
        ((run.progress.chain_id, has_room),) = await cursor.fetchall()
    return None if has_room else _chain_is_full(run)


async def make_room_to_publish(connection: Connection, run: Run, topic: str, type: str) -> Outcome | None:
    """Gives a failure if the runs that this event would start don't fit in the chain.

    `join_chain` would refuse those runs too, but each would first be queued, and then be a dead letter.
    """
    event = {"store_id": run.event.store_id, "topic": topic, "type": type}
    values = {**event, "chain_id": run.chain_id, "most": MAX_RUNS_IN_CHAIN}
    return None if await fetch_value(connection, QUERIES["queue_runs"], values) else _chain_is_full(run)


async def add_transaction(database: Database, chain_id: str, transaction_id: str) -> None:
    """Puts the events of a transaction on somebody else's connection into the chain."""
    async with database.connection() as connection:
        await connection.execute(
            QUERIES["add_transaction"], {"chain_id": chain_id, "transaction_id": transaction_id}
        )


def _chain_is_full(run: Run) -> Outcome:
    return _refusal(f"The event {run.chain_id} has reached its limit of {MAX_RUNS_IN_CHAIN:,} runs.")


def _refusal(reason: str) -> Outcome:
    return Outcome("depth_limit", error_detail=f"{reason} Look for a loop.", final=True)
