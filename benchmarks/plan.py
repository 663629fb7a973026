"""How much work a run does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

Turn = TypeVar("Turn")


@dataclass(frozen=True)
class Plan:
    # For the figures that the ratios are made of, and for the rest.
    rounds: int
    side_rounds: int
    # The backlog for the native sender and graphile-worker. The slower contenders get a fixed part of it.
    backlog: int
    side_backlog: int
    large_log: int
    waiting_runs: int
    write_seconds: int
    idle_writes: int
    other_triggers: tuple[str, ...]


FULL = Plan(
    rounds=5,
    side_rounds=3,
    backlog=100_000,
    side_backlog=50_000,
    large_log=1_000_000,
    waiting_runs=100_000,
    write_seconds=4,
    idle_writes=8,
    other_triggers=("audit_trigger", "guarded_audit_trigger", "notify_trigger", "no_trigger"),
)
QUICK = replace(
    FULL,
    rounds=3,
    side_rounds=1,
    side_backlog=30_000,
    write_seconds=3,
    other_triggers=("audit_trigger", "notify_trigger"),
)


def in_turns(turns: Sequence[Turn], rounds: int) -> Iterator[Turn]:
    """Every other round is in reverse, so that a drifting machine favours nobody."""
    for number in range(rounds):
        yield from reversed(turns) if number % 2 else turns
