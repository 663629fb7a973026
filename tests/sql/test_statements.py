"""Every way of writing gives exactly the events for what was committed."""

import psycopg
import pytest

from rowcast.adapters.postgres.migrator import migrate


@pytest.fixture(autouse=True)
def table(db):
    db.execute("create table t (id int primary key, n int); select rowcast.track('t')")


def summary(events):
    return [(event.type, event.resource_id) for event in events]


def test_an_event_describes_its_write(db, take, owner):
    db.execute("insert into t values (1, null); update t set n = 5; update t set n = 5; delete from t")
    events = take()
    assert [(e.type, e.data, e.changed, e.previous) for e in events] == [
        ("t.created", {"id": 1, "n": None}, [], {}),
        ("t.updated", {"id": 1, "n": 5}, ["n"], {"n": None}),
        ("t.deleted", {"id": 1, "n": 5}, [], {}),
    ]
    assert {(e.resource, e.resource_id, e.table_name, e.store_id, e.actor, e.truncated) for e in events} == {
        ("t", "1", "public.t", "default", f"db:{owner}", False)
    }
    assert len({event.transaction_id for event in events}) == 1


def test_copy_and_upserts(db, take):
    with db.cursor().copy("copy t from stdin") as copy:
        copy.write("1\t1\n2\t2\n")
    db.execute("insert into t values (1, 9) on conflict do nothing")
    db.execute("insert into t values (1, 1), (2, 3), (3, 3) on conflict (id) do update set n = excluded.n")
    assert summary(take()) == [("t.created", "1"), ("t.created", "2"), ("t.updated", "2"), ("t.created", "3")]


def test_merge(db, take):
    if db.info.server_version < 150000:
        pytest.skip("MERGE came with PostgreSQL 15")
    db.execute("insert into t values (1, 1), (2, 2)")
    take()
    db.execute(
        """merge into t using (values (1), (2), (3)) s (id) on t.id = s.id
           when matched and t.id = 1 then delete when matched then update set n = 0
           when not matched then insert values (s.id, 0)"""
    )
    assert sorted(summary(take())) == [("t.created", "3"), ("t.deleted", "1"), ("t.updated", "2")]


def test_cascades(db, take):
    db.execute("create table goes (id int primary key references t on delete cascade)")
    db.execute("create table stays (id int primary key, t int references t on delete set null)")
    db.execute("insert into t values (1); insert into goes values (1); insert into stays values (7, 1)")
    db.execute("select rowcast.track_schema('public')")
    take()
    db.execute("delete from t")
    assert summary(take()) == [("t.deleted", "1"), ("goes.deleted", "1"), ("stays.updated", "7")]
    db.execute("truncate t cascade")
    assert sorted(summary(take())) == [
        ("goes.truncated", None),
        ("stays.truncated", None),
        ("t.truncated", None),
    ]


def test_rollbacks_record_nothing(db, take):
    db.execute("begin; insert into t values (1); rollback")
    db.execute(
        "begin; savepoint s; insert into t values (2); rollback to s; insert into t values (3); commit"
    )
    assert summary(take()) == [("t.created", "3")]


@pytest.mark.parametrize("change", ["select", "alter table t add token text"])
def test_a_transaction_uses_two_ids_however_much_it_writes(db, change):
    db.execute(change)
    with db.transaction():
        db.execute("insert into t (id) select generate_series(1, 1000)")
        for n in range(200):
            db.execute("update t set n = 1 where id = %s", (n + 1,))
    assert db.execute("select count(*), count(distinct xmin::text) as ids from rowcast.inbox").fetchone() == (
        1200,
        2,
    )


def test_an_applications_own_trigger_writes_after_ours(db, take):
    db.execute(
        """create function again() returns trigger language plpgsql as
               'begin update t set n = 2 where id = new.id and n = 1; return null; end';
           create trigger "A" after insert on t for each row execute function again();
           insert into t values (1, 1)"""
    )
    assert [(e.type, e.data["n"]) for e in take()] == [("t.created", 1), ("t.updated", 2)]


def test_writing_back_the_same_value_makes_no_loop(db, take):
    db.execute(
        """alter table t add updated_at timestamptz; insert into t values (1, 1);
           create function bump() returns trigger language plpgsql as
               'begin new.updated_at = clock_timestamp(); return new; end';
           create trigger bump before update on t for each row execute function bump();
           select rowcast.track('t', ignore => '{updated_at}')"""
    )
    take()
    db.execute("update t set n = 2; update t set n = 2")
    (event,) = take()
    assert event.changed == ["n", "updated_at"]
    assert event.data["updated_at"]


@pytest.mark.parametrize("write", ["insert into t values (1)", "select rowcast.emit('a.b')", "truncate t"])
def test_a_writer_rings_only_while_the_listener_sleeps(db, connect, write):
    listener = connect()
    listener.execute("listen rowcast_inbox")

    def rang(prelude="select"):
        db.execute(f"{prelude}; {write}; delete from t; notify rowcast_inbox, 'end'")
        payloads = []
        while "end" not in payloads:
            payloads += [notify.payload for notify in listener.notifies(stop_after=1)]
        return "" in payloads

    assert not rang()
    listener.execute("select pg_advisory_lock(1919907683, 1)")
    assert rang()
    assert rang(f"begin; savepoint s; {write}; rollback to s; commit")
    assert not rang("set local rowcast.notify = off")


def test_a_prepared_transaction_gives_its_event_once_committed(make_postgres):
    url = make_postgres(settings={"max_prepared_transactions": 2}).create_database("shop")
    migrate(url)
    with psycopg.connect(url, autocommit=True) as db, psycopg.connect(url, autocommit=True) as listener:
        listener.execute("select pg_advisory_lock(1919907683, 1)")
        db.execute("create table t (id int primary key); select rowcast.track('t')")
        db.execute("begin; insert into t values (1); prepare transaction 'x'")
        assert db.execute("select type from rowcast.inbox").fetchall() == []
        db.execute("commit prepared 'x'")
        assert db.execute("select type from rowcast.inbox").fetchall() == [("t.created",)]
