"""How much work a run does, and which cases it takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

PEERS = ("graphile", "job_per_delivery", "_trigger")


@dataclass(frozen=True)
class Plan:
    # For the figures that the headline ratios are made of, and for the rest.
    rounds: int = 3
    side_rounds: int = 1
    # For a cost of a few percent, which three rounds can't tell from the machine's drift.
    fine_rounds: int = 9
    # The backlog for the native sender and graphile-worker. The slower contenders get a fixed part of it.
    backlog: int = 50_000
    side_backlog: int = 30_000
    # Requests at once for each process, in Rowcast and graphile-worker alike.
    in_flight: int = 32
    local_queue: int = 500
    # Each store has twenty subscriptions.
    stores: int = 500
    tenant_events: int = 30_000
    orders: int = 20_000
    write_seconds: int = 3
    sustained_seconds: int = 5
    sustained_backlog: int = 1000
    idle_writes: int = 30
    # Long enough for the matcher to go to sleep, so that each write has to wake it.
    idle_gap_ms: int = 1230
    idle_seconds: int = 10
    burst: int = 300_000
    costly_rows: int = 500
    silent_stores: int = 55
    # Longer than a request's timeout, so that a measurement includes a wave of timeouts.
    silent_seconds: int = 12
    large_log: int = 1_000_000
    waiting_runs: int = 100_000
    # Names such as "drain.native". A scenario with no case named here runs all of its cases.
    cases: tuple[str, ...] = ()
    peers: bool = True

    def chosen(self, scenario: str, cases: Sequence[str]) -> list[str]:
        named = [name.partition(".")[2] for name in self.cases if name.startswith(f"{scenario}.")]
        return [case for case in cases if (case in named or not named) and (self.peers or not is_peer(case))]

    def turns(self, scenario: str, cases: Sequence[str], rounds: int) -> Iterator[str]:
        """Every other round is in reverse, so that a drifting machine favours nobody."""
        chosen = self.chosen(scenario, cases)
        for number in range(rounds):
            yield from reversed(chosen) if number % 2 else chosen


def is_peer(name: str) -> bool:
    return any(peer in name for peer in PEERS)
