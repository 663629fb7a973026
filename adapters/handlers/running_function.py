"""The function whose run is in progress, to which database writes are attributed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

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

    def attribution(self, *, keeps_actor: bool = False) -> Statement:
        """The statement that gives a transaction's events this function's actor, store and depth."""
        return load_queries("writing")["act_as_function"], {
            "actor": f"flow:{self.subscriber_id}",
            "name": self.name,
            "store": self.store_id,
            "depth": str(self.depth),
            "keeps_actor": keeps_actor,
        }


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
