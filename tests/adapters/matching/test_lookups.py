import asyncio

import psycopg
import pytest

from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.postgres.database import open_database
from rowcast.api.operations.operator.erase import erase
from rowcast.api.operations.operator.metrics import render_metrics
from tests.adapters.exposing import expose, findings, public_events
from tests.adapters.shop import add_sales, edit, order_ids, subscribe_store, track_sales
from tests.support.waiting import wait_for

# A row of `troubles` makes a sale's lookup fail, or wait for an advisory lock.
# The function relies on search_path.
VIEW = """
create table troubles (id bigint, kind text);
create function detail(sale bigint) returns bigint language plpgsql as $$
begin
    case (select kind from troubles where id = sale)
    when 'fails' then return 'PRIVATE'::text::bigint;
    when 'waits' then perform pg_advisory_xact_lock_shared(7);
    else null;
    end case;
    return sale * 10;
end $$;
create view payloads as select id, shop as store_id, detail(id), 1 / (id - id) as unlisted from sales;
"""


@pytest.fixture
def sales(db):
    track_sales(db)
    db.execute(VIEW)
    expose(db, "sale.created", "sale.created", ["id", "detail"], lookup="payloads")
    expose(db, "sale.deleted", "sale.deleted", ["id"])


def made(db, store):
    return [(each.type, each.data["id"]) for each in public_events(db, store)]


def make_due(db):
    db.execute("update rowcast.lookup_states set due_at = now() where due_at is not null")


def test_what_a_lookup_reads(db, drain):
    db.execute(f"alter database {db.info.dbname} set timezone = 'Asia/Tokyo'")
    db.execute("""
        create table "Items" (shop text, code char(3), "N" int, note text, primary key (code, "N"));
        select rowcast.track('"Items"', resource => 'item', store_column => 'shop');
        create view "It's %s" as
        select code, "N", shop as store_id, 'from the view' as note,
               timestamptz '2024-03-01 10:00Z' as "Seen at",
               case when "N" = 4 then to_jsonb(array_fill(repeat('x', 300), '{200}')) end as lines,
               case when "N" = 5 then repeat('y', 20000) end as text
        from "Items" """)
    expose(db, "item.changed", "item.*", ["note", "Seen at", "lines", "text"], lookup='"It\'s %s"')
    db.execute("""
        insert into "Items" select 'a', 'abc', n, case when n = 5 then repeat('z', 20000) else 'own' end
        from generate_series(1, 5) n;
        delete from "Items" where "N" = 2; update "Items" set shop = 'b' where "N" = 3;
        select rowcast.emit('item.noted', '{}', id, 'a')
        from unnest(array['no key', '["abc", "x"]', '["abc", 1]']) id""")
    drain()
    whole, deleted, moved, long, wide, _, _, *noted = public_events(db, "a")
    seen = "2024-03-01T10:00:00+00:00"
    assert whole.data == {"note": "own", "Seen at": seen, "lines": None, "text": None}
    assert deleted.data == moved.data == {"note": "own", "Seen at": None, "lines": None, "text": None}
    assert [each.data["Seen at"] for each in (*public_events(db, "b"), *noted)] == [seen, None, None, seen]
    assert (whole.truncated, long.truncated, wide.truncated) == (False, True, True)
    assert len(long.data["lines"]) == 25
    assert sorted(map(len, (wide.data["note"], wide.data["text"]))) == [1000, 20000]


def test_a_failing_lookup_holds_back_only_its_store_and_loses_nothing(
    db, sales, make_receiver, drain, operate, settings
):
    paused, late = make_receiver(), make_receiver()
    early = subscribe_store(db, "a", paused.url, is_public=True)
    db.execute("insert into troubles values (2, 'fails')")
    add_sales(db, "a", 1, 4)
    db.execute("delete from sales where id = 3")
    add_sales(db, "b", 5)
    drain()
    assert (made(db, "a"), made(db, "b")) == ([("sale.created", 1)], [("sale.created", 5)])
    (finding,) = findings(operate)
    assert "public events of store a for" in finding
    assert finding.endswith("sale.created: It failed with SQLSTATE 22P02.")
    metrics = operate(render_metrics).decode()
    for line in (
        'lookup_queue_events{store="a"} 4',
        'lookup_failing{store="a"} 1',
        'lookup_failing{store="b"} 0',
    ):
        assert f"rowcast_{line}.0\n" in metrics
    assert "rowcast_public_events_total 2.0\n" in operate(render_metrics, totals=True).decode()

    # All of this comes after the writes, but before their public events are made.
    edit(db, early, "enabled = false")
    replayed = subscribe_store(db, "a", late.url, is_public=True, filter="data.id < 3")
    db.execute(
        "insert into rowcast.replays (subscriber_id, after_id, before_id) values (%s, '0', '8')",
        [replayed.id],
    )
    assert operate(erase, "sale", "4", "a").removed["queued public events"] == 1
    drain()

    async def keep_house():
        async with open_database(settings) as database:
            await tidy(database)

    asyncio.run(keep_house())
    db.execute("delete from troubles")
    make_due(db)
    drain()
    assert made(db, "a") == [
        ("sale.created", 1),
        ("sale.created", 2),
        ("sale.created", 3),
        ("sale.deleted", 3),
    ]
    assert [each.data.get("detail") for each in public_events(db, "a")] == [10, 20, None, None]
    assert sorted(order_ids(late)) == [1, 2]
    edit(db, early, "enabled = true, missed_after = null")
    drain()
    assert sorted(order_ids(paused)) == [1, 2, 3, 3]
    assert findings(operate) == []


def test_a_slow_lookup_holds_up_neither_matching_nor_other_stores(db, database_url, sales, make_worker):
    db.execute("insert into troubles values (1, 'waits')")
    is_waiting = "select from pg_locks where locktype = 'advisory' and objid = 7 and not granted"
    is_stalled = "select from rowcast.lookup_states where store_id = 'a' and is_stalled"
    with psycopg.connect(database_url) as blocker:
        blocker.execute("select pg_advisory_xact_lock(7)")
        first = make_worker()
        add_sales(db, "a", 1, 2)
        wait_for(lambda: db.execute(is_stalled).rowcount and db.execute(is_waiting).rowcount)
        add_sales(db, "b", 3, 300)
        db.execute("delete from sales where id = 2")
        wait_for(lambda: len(made(db, "b")) == 298)
        assert db.execute("select from rowcast.events where type = 'sale.deleted'").rowcount == 1
        assert made(db, "a") == []

        # A worker that stops gives its claim back. One whose claim has run out makes no event twice.
        first.stop()
        make_worker()
        wait_for(lambda: db.execute(is_waiting).rowcount == 1, timeout=20)
        make_due(db)
        wait_for(lambda: db.execute(is_waiting).rowcount == 2)
    wait_for(lambda: not db.execute("select from rowcast.lookup_states where due_at is not null").rowcount)
    assert made(db, "a") == [("sale.created", 1), ("sale.created", 2), ("sale.deleted", 2)]
    assert made(db, "b") == [("sale.created", id) for id in range(3, 301)]


def test_waiting_events_follow_their_exposures_edits(db, sales, drain):
    expose(db, "sale.created", "sale.created", ["id", "a", "detail"], lookup="payloads")
    db.execute("drop view payloads; insert into sales values (1, 'a', '\"PRIVATE\"'); delete from sales")
    drain()
    assert made(db, "a") == []
    db.execute("select rowcast.unexpose('sale.deleted')")
    expose(db, "sale.created", "sale.created", ["id"])
    # The database's clock has stepped back meanwhile.
    db.execute("update rowcast.lookup_states set due_at = now() + interval '1 hour'")
    drain()
    assert [each.data for each in public_events(db)] == [{"id": 1}]


def test_a_view_that_writes_or_has_two_rows_for_a_key_fails(db, sales, drain, operate):
    db.execute("""
        create function note(id bigint) returns int language sql
            as $$ insert into troubles values (id) returning 1 $$;
        create view odd as
        select id, shop as store_id, case when shop = 'writes' then note(id) end as detail
        from sales, generate_series(1, case when shop = 'twice' then 2 else 1 end)""")
    expose(db, "sale.created", "sale.created", ["detail"], lookup="odd")
    db.execute("insert into sales values (1, 'twice'), (2, 'writes')")
    drain()
    twice, writes = findings(operate)
    assert ("more than one row" in twice, "read-only transaction" in writes) == (True, True)
    assert public_events(db) == db.execute("table troubles").fetchall() == []


def test_stalled_stores_do_not_hold_back_one_that_was_slow_or_failed_once(
    db, database_url, sales, make_worker
):
    db.execute("insert into troubles select generate_series(1, 3), 'waits'")
    with psycopg.connect(database_url) as blocker:
        blocker.execute("select pg_advisory_xact_lock(7)")
        db.execute("insert into sales select n, 'stalled ' || n from generate_series(1, 3) n")
        make_worker()
        wait_for(lambda: db.execute("select from rowcast.lookup_states where is_stalled").rowcount == 3)
        db.execute("insert into rowcast.lookup_states (store_id, batch_size) values ('well', 1)")
        add_sales(db, "well", 4, 9)
        wait_for(lambda: len(made(db, "well")) == 6)
        # None of them has had to run out of time first.
        assert db.execute("select from rowcast.lookup_states where failure_count > 0").rowcount == 0
    wait_for(lambda: len(made(db, "stalled %")) == 3)
