import asyncio

from tests.chaos import trial
from tests.chaos.trial import Plan, Trial

# Loses one delivery in twenty, and lets the rest of an ordered subscription's go side by side.
SABOTAGE = """
create function sabotage() returns trigger language plpgsql as $$
begin
    new.ordering_key := null;
    new.next_attempt_at := now() + random() * interval '1 second';
    return case when random() > 0.05 then new end;
end $$;
create trigger sabotage before insert on rowcast.pending_deliveries for each row execute function sabotage();
"""


def test_nothing_is_lost_while_workers_die_and_postgres_crashes(tmp_path):
    plan = Plan(writes=3000, seconds=6, kills=2, freezes=1, crashes=1, time_limit=110)
    outcome = asyncio.run(Trial(plan, tmp_path).run())
    assert outcome.faults == []
    assert outcome.figures["writes committed"] >= 3000
    assert outcome.figures["writes undone"]
    assert all(verdict.requests > verdict.owed > 0 for verdict in outcome.verdicts.values())


def test_a_run_fails_when_the_pipeline_is_sabotaged(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "SCHEMA", trial.SCHEMA + SABOTAGE)
    monkeypatch.setattr(trial, "SENDERS", ["native"])
    plan = Plan(writes=1500, seconds=1, kills=0, freezes=0, crashes=0, time_limit=110)
    outcome = asyncio.run(Trial(plan, tmp_path).run())
    assert outcome.verdicts["ordered"].faults.keys() == {"lost", "out of order"}
    assert any("lost" in fault for fault in outcome.faults)
