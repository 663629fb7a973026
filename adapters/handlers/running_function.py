"""The function whose run is in progress, to which database writes are attributed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from rowcast.adapters.postgres.queries import load_queries

# A query with its parameters.
Statement = tuple[bytes, Mapping[str, object]]

_running: ContextVar["RunningFunction | None"] = ContextVar("running_function", default=None)


@dataclass(frozen=True)
class RunningFunction:
    subscriber_id: str
    name: str
    store_id: str
    # The depth of the events that the function causes: one more than that of the event that it was given.
    depth: int
    chain_id: str
    # Asks the worker to add a transaction, by its id, to the chain. A connection that the function opened
    # itself may lack the privileges to do that.
    add_transaction: Callable[[str], None]

    def opening(self) -> Statement:
        """The first statement in the transaction that the function is given."""
        return load_queries("writing")["begin_function"], {**self._identity(), "chain_id": self.chain_id}

    def attribution(self, *, keeps_actor: bool = False) -> Statement:
        """The statement that gives any transaction's events this function's actor, store and depth.

        Pass its row to `attributed`.
        """
        return load_queries("writing")["act_as_function"], {**self._identity(), "keeps_actor": keeps_actor}

    def attributed(self, row: tuple[Any, ...] | None) -> None:
        """Takes the result of `attribution`, which holds the transaction's id if that is new to the chain."""
        if row and row[0]:
            self.add_transaction(row[0])

    @property
    def actor(self) -> str:
        return f"flow:{self.subscriber_id}"

    def _identity(self) -> dict[str, str]:
        return {"actor": self.actor, "name": self.name, "store": self.store_id, "depth": str(self.depth)}


@contextmanager
def running_as(function: RunningFunction) -> Iterator[None]:
    """Makes `running_function()` give this one within the block, and in the calls that the block starts."""
    token = _running.set(function)
    try:
        yield
    finally:
        _running.reset(token)


def running_function() -> RunningFunction | None:
    return _running.get()
