"""A queue is usually empty when its statistics are taken, and then a burst comes.

A small step must stay small whatever the planner believes. Its cost is counted in pages, not timed.
"""

import msgspec
import pytest
from psycopg.rows import tuple_row

from rowcast.adapters.delivering.recording import encode_records
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.delivery.attempts import AttemptRecord
from rowcast.core.delivery.slots import ClaimRequest
from rowcast.core.exposures.drafts import Draft
from rowcast.core.exposures.pacing import Step

BURST = 30_000
# Any one index of a burst has more.
FEW_PAGES = 80
JIT_ABOVE_COST = 100_000
TABLES = ["inbox", "event_log", "pending_deliveries", "finished_deliveries"]
TABLES += ["public_events", "lookup_queue", "lookup_states"]
IN_INDEXED_TRANSACTIONS = (
    "find a rare type",
    "replay",
    "release",
    "unmerge",
    "expire",
    "expire deliveries",
    "sweep",
    "oldest",
    "claim lookups",
    "due tiers",
    "find a rare public type",
    "replay public events",
    "expire public events",
    "sweep tests",
)
PAGES_SO_FAR = f"""select relname, pg_stat_get_xact_blocks_fetched(oid) from pg_class
                   where relnamespace = 'rowcast'::regnamespace and relname ~ '^({"|".join(TABLES)})'"""
FILL = f"""
    delete from rowcast.inbox;
    insert into rowcast.inbox (position, store_id, type, resource, actor, data) overriding system value
    select n - {BURST}, 'default', 'a.b', 'a', 'me', '{{}}' from generate_series(1, {BURST}) n;
    insert into rowcast.event_log (
        id, transaction_id, occurred_at, store_id, type, resource, actor, data, changed, previous, truncated)
    select lpad(n::text, 26, '0'), '1', now(), 'default', 'a.b', 'a', 'me', lpad('{{}}', 200), '{{}}', '{{}}',
           false
    from generate_series(1, {BURST}) n;
    insert into rowcast.pending_deliveries (id, subscriber_id, store_id, event_id, event_type, ordering_key)
    select id, case when id < lpad('{BURST - 9}', 26, '0') then 'busy' else 'quiet' end,
           store_id, id, type, id
    from rowcast.event_log;
    insert into rowcast.finished_deliveries (
        id, subscriber_id, store_id, event_id, event_type, created_at, status, attempt)
    select 'F' || id, 'busy', store_id, id, type, now(), 'failed', 1 from rowcast.event_log;
    insert into rowcast.public_events
    select id, store_id, type, null, now(), '{{}}', '{{}}', '{{}}', false, '1', 'a' from rowcast.event_log;
    insert into rowcast.lookup_queue overriding system value
    select 'default', n, 'a.b', now(), '{{}}', '{{}}', '{{}}', false, '1', 'a', null, true
    from generate_series(1, {BURST}) n;
    insert into rowcast.lookup_states
    select 'default', now() - interval '1 hour', 2
    union all select id, null, 2 from rowcast.event_log"""

MERGE_AND_END = """
    select rowcast.abandon_deliveries(array[id], 'missing'), rowcast.retry_deliveries(array[id])
    from rowcast.merge_deliveries(%(ids)s) id"""


def id_of(number):
    return f"{number:026}"


def steps(db):
    """The queries that a worker repeats, each with work for a row or two."""
    delivering, matching, inbox, jobs, runs = map(
        load_queries, ["delivering", "matching", "inbox", "jobs", "runs"]
    )
    first, second, last = id_of(BURST - 9), id_of(BURST - 8), id_of(BURST)
    positions = {"positions": [1 - BURST, 2 - BURST]}
    append = {
        **positions,
        "event_ids_by_position": "X1,X2",
        "aliases": "[]",
        "tallies": "[]",
        "last_id": "X2",
    }
    append |= {"matched_until": None, "lagging_stores": None}
    report = {
        "dispatcher_id": 1,
        "reports": '[{"subscriber_id": "quiet"}]',
        "healths": "[]",
        "to_wake": "quiet",
        "returned_ids": last,
    }
    run = {"id": last, "read_version": 0, "progress": "{}", "depth": 1, "run_events": "[]"}
    replay = dict.fromkeys(["snapshot", "log_through", "occurred_from", "occurred_before"])
    replay |= {"ids": [first, last], "skip": ["pending", "delivered"], "subscriber_id": "busy"}
    rare = {"store_ids": ["default"], "types": ["a.a"], "after_id": "0", "before_id": last, "limit": 2}
    expire = {"store_id": "default", "after": "0", "before": last, "held_from": last, "step": 2}
    expire |= {"finished_before": "infinity"}

    yield "scan", inbox["scan"], {"firsts": [-9, -2], "lasts": [-8, 2**62], "limit": 1000}
    yield "audit", inbox["first_position"], {}
    yield "read", matching["read_inbox"], positions
    yield "append", matching["append_to_log"], append
    yield "find the due", delivering["due_subscribers"], {"count_claimed": False, "dispatcher_id": 1}
    yield "abandon orphans", jobs["abandon_orphans"], {}
    for subscriber, is_probe in (("quiet", False), ("busy", False), ("quiet", True)):
        requests = msgspec.json.encode([ClaimRequest(subscriber, None, "", 2, is_probe)]).decode()
        yield (
            f"claim for {subscriber}, {is_probe}",
            delivering["claim"],
            {"dispatcher_id": 1, "requests": requests},
        )
    for subscriber in ("quiet", "busy"):
        request = ClaimRequest(subscriber, None, "", 2, False, max_events=2, max_wait_ms=1, coalesce_ms=1)
        together = {"dispatcher_id": 1, "requests": msgspec.json.encode([request]).decode()}
        yield f"claim batches for {subscriber}", delivering["claim"], together
        yield f"next claim for {subscriber}", delivering["next_claims"], together
    both = {"ids": [first, second]}
    yield "hurry", "select rowcast.hurry_updates('quiet', %(ids)s)", both
    yield "leave the line", "select rowcast.leave_line(%(ids)s)", both
    yield "merge and end", MERGE_AND_END, both
    yield "earlier diffs", "select rowcast.earlier_diffs(%(ids)s)", both
    yield "unmerge", load_queries("housekeeping")["unmerge_stranded_deliveries"], {}
    for status in ("delivered", "pending", "failed", "waiting"):
        records = [AttemptRecord(id, status, 1, 0, 1, 500, lag_ms=1, due_in=1) for id in (first, second)]
        yield f"record {status}", delivering["record"], {**report, "outcomes": encode_records(db, records)}
    yield "abandon", delivering["abandon"], {"ids": [last]}
    yield "give up", "select rowcast.abandon_deliveries(%(ids)s, 'missing')", {"ids": [last]}
    yield "retry", "select rowcast.retry_deliveries(%(ids)s)", {"ids": [last, f"F{last}"]}
    yield "find a rare type", load_queries("rematching")["next_event_ids"], rare
    yield "replay", load_queries("rematching")["candidates"], replay
    yield "release", load_queries("housekeeping")["release_stranded_deliveries"], {}
    yield "expire", load_queries("retention")["next_expired_events"], expire
    yield "expire deliveries", load_queries("retention")["expire_deliveries"], expire
    yield "sweep", load_queries("retention")["sweep_deleted_subscribers"], expire
    yield "oldest", load_queries("housekeeping")["oldest_unmatched_transaction"], {}
    yield "save a run", runs["save"], run
    yield "wake runs", runs["wake_runs"], {"ids": [last]}
    yield "watched prefixes", runs["watched_prefixes"], {"prefixes": ["a"]}
    yield "watching runs", runs["watching_runs"], {"keys": "a"}
    yield from public_steps(rare, replay, expire)


def public_steps(rare, replay, expire):
    matching, rematching = load_queries("public_matching"), load_queries("public_rematching")
    draft = Draft("default", "a.b", "2025-01-01", {}, [], {}, False, "1", "a", None, True, id="X3")
    step = Step("default", 2, 0, None, first=1, last=2, count=2)
    events = {"events": msgspec.json.encode([draft]).decode()}
    yield "waiting stores", matching["waiting_stores"], {"store_ids": ["default"]}
    yield "append public events", matching["append"], events
    yield "queue for a lookup", matching["queue"], {"events": events["events"].replace("default", "new")}
    yield "claim lookups", matching["claim"], {"tier": "quick", "most_events": 2, "seconds": 5}
    yield "finish lookups", matching["finish_lookups"], {"steps": msgspec.json.encode([step]).decode()}
    yield "due tiers", matching["due_tiers"], {"tiers": ["quick", "slow", "stalled"]}
    yield "find a rare public type", rematching["next_event_ids"], rare
    yield "replay public events", rematching["candidates"], replay
    yield "expire public events", load_queries("public_retention")["next_expired_events"], expire
    yield "sweep tests", load_queries("retention")["sweep_test_events"], expire


def pages_read(db, name, query, parameters):
    with db.transaction(force_rollback=True):
        if name in ("audit", "read", "waiting stores"):
            db.execute(load_queries("matching")["prepare_session"])
        if name == "abandon":
            db.execute(load_queries("delivering")["prepare_session"])
        if name in IN_INDEXED_TRANSACTIONS:
            db.execute(load_queries("sessions")["prefer_indexes"])
        before = dict(db.execute(PAGES_SO_FAR).fetchall())
        db.cursor(row_factory=tuple_row).execute(query, parameters, prepare=False)
        return {name: count - before[name] for name, count in db.execute(PAGES_SO_FAR)}


def leave_empty(db):
    """Plans that a connection has made by its sixth call are kept."""
    for step in list(steps(db)) * 6:
        pages_read(db, *step)


def empty_again(db, keep=0):
    db.execute(FILL)
    for table in TABLES:
        db.execute(f"delete from rowcast.{table} where ctid > '(0,{keep})'")
        db.execute(f"vacuum (analyze, truncate false) rowcast.{table}")
        db.execute(f"delete from rowcast.{table}")


def analyze_full(db):
    db.execute(FILL)
    db.execute("analyze")


HISTORIES = {
    "always empty": leave_empty,
    "emptied": empty_again,
    "nearly emptied": lambda db: empty_again(db, keep=2),
    "full": analyze_full,
}


@pytest.mark.parametrize("history", HISTORIES)
def test_a_small_step_reads_few_pages_after_a_burst(db, history):
    db.execute("""
        insert into rowcast.subscribers (id, kind, store_id, name, topics, target_kind, url)
        select id, 'subscription', 'default', id, '{delivery.failed}', 'webhook', 'https://crm.example.com'
        from unnest('{busy,quiet,gone}'::text[]) id;
        update rowcast.subscribers set deleted_at = now() - interval '1 day' where id = 'gone';
        insert into rowcast.dispatchers default values;
        insert into rowcast.event_types values ('default', 'a.b', 1, 0, '', now());
        insert into rowcast.public_event_types values ('default', 'a.b', 1, '')""")
    for table in TABLES:
        db.execute(f"alter table rowcast.{table} set (autovacuum_enabled = false)")
    db.execute("vacuum analyze")
    db.execute("set search_path = rowcast")
    HISTORIES[history](db)
    if history != "full":
        db.execute(FILL)

    costs = {step[0]: pages_read(db, *step) for step in steps(db)}
    assert all(any(pages.values()) for pages in costs.values())
    too_many = [
        f"{name}: {count} of {relation}"
        for name, pages in costs.items()
        for relation, count in pages.items()
        if count > FEW_PAGES
    ]
    assert not too_many, "\n".join(too_many)

    # These run most often, so they must stay too cheap to be JIT-compiled.
    for name, query, parameters in steps(db):
        if name.startswith("claim") and name != "claim lookups":
            ((report,),) = db.execute(b"explain (format json) " + query, parameters).fetchone()
            assert report["Plan"]["Total Cost"] < JIT_ABOVE_COST, name
