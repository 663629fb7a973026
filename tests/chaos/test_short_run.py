import asyncio

from tests.chaos import trial, writers
from tests.chaos.plan import Plan
from tests.chaos.trial import Trial

# For each subscription of the kinds that get paused.
PAUSES = 2
# Loses one event in twenty, and lets every subscription's requests go side by side.
SABOTAGE = """
create function lose_some() returns trigger language plpgsql as $$
begin
    return case when random() > 0.05 then new end;
end $$;
create trigger sabotage before insert on rowcast.inbox for each row execute function lose_some();
create function lift_limits() returns trigger language plpgsql as $$
begin
    new.ordered := false;
    new.max_concurrency := 32;
    return new;
end $$;
create trigger sabotage before insert on rowcast.subscribers for each row execute function lift_limits();
"""


def test_nothing_is_lost_while_workers_die_and_postgres_crashes(tmp_path, monkeypatch):
    # With fewer rows, a short run too updates, moves and deletes many of them.
    monkeypatch.setattr(writers, "ACCOUNTS", 1500)
    plan = Plan(
        writes=3000,
        seconds=3,
        stores=7,
        bursts=1,
        pauses=PAUSES,
        kills=2,
        freezes=1,
        crashes=1,
        broker_crashes=1,
        time_limit=110,
    )
    outcome = asyncio.run(Trial(plan, tmp_path).run())
    verdicts = [
        verdict for each, verdict in outcome.verdicts.items() if not (each.max_events or each.coalesce_ms)
    ]
    assert outcome.faults == []
    assert outcome.figures["writes committed"] >= 3000
    assert outcome.figures["writes undone"]
    assert outcome.figures["moves between stores, committed or not"]
    assert outcome.figures["pauses"] == 8 * plan.pauses
    assert outcome.figures["public events read by cursor"] == outcome.figures["writes committed"]
    assert all(verdict.requests >= verdict.owed > 0 for verdict in verdicts)
    assert sum(verdict.requests for verdict in verdicts) > sum(verdict.owed for verdict in verdicts)
    assert all(verdict.merged for each, verdict in outcome.verdicts.items() if each.coalesce_ms)
    assert all(
        0 < verdict.requests < verdict.owed for each, verdict in outcome.verdicts.items() if each.max_events
    )


def test_a_run_fails_when_the_pipeline_is_sabotaged(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "SCHEMA", trial.SCHEMA + SABOTAGE)
    monkeypatch.setattr(trial, "SENDERS", ["native"])
    monkeypatch.setattr(trial, "STALL_SECONDS", 4)
    # With few rows, one row's events follow each other closely enough to overtake.
    monkeypatch.setattr(writers, "ACCOUNTS", writers.BUSY_ACCOUNTS)
    plan = Plan(
        writes=3000,
        seconds=1,
        stores=1,
        bursts=1,
        pauses=0,
        kills=0,
        freezes=0,
        crashes=0,
        broker_crashes=0,
        time_limit=110,
    )
    outcome = asyncio.run(Trial(plan, tmp_path).run())
    faults = {subscription.name: verdict.faults.keys() for subscription, verdict in outcome.verdicts.items()}
    assert faults["ordered"] == {"lost", "out of order"}
    assert faults["limited"] == {"lost", "over maxConcurrency"}
    assert faults["public, ordered"] == {"lost", "out of order"}
    assert any(fault.startswith("The public log") for fault in outcome.faults)
    assert any("Stalled" in fault for fault in outcome.faults)
    assert any("lost" in fault for fault in outcome.faults)
    assert any("missed by the cursor" in fault for fault in outcome.faults)
