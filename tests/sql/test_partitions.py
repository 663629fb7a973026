import psycopg
import pytest

from tests.support.waiting import wait_for


@pytest.fixture(autouse=True)
def table(db):
    db.execute(
        """create table visits (id int primary key, n int, token text) partition by range (id);
           create table low partition of visits for values from (0) to (10);
           create table high partition of visits for values from (10) to (30) partition by range (id);
           create table teens (token text, n int, id int not null);
           alter table high attach partition teens for values from (10) to (20);
           select rowcast.track_schema('public')"""
    )


def test_every_partition_records_the_parents_resource(db, take):
    db.execute("create table later partition of visits for values from (30) to (40)")
    db.execute("insert into visits values (1, 0, 's'); insert into teens values ('s', 0, 11)")
    db.execute("insert into later values (31, 0, 's'); update visits set n = 1 where id = 11")
    events = take()
    assert [(e.type, e.resource_id) for e in events] == [
        ("visits.created", "1"),
        ("visits.created", "11"),
        ("visits.created", "31"),
        ("visits.updated", "11"),
    ]
    assert {(e.table_name, e.data["token"]) for e in events} == {("public.visits", "[redacted]")}


def test_a_move_is_a_deletion_then_a_creation(db, take):
    db.execute("insert into visits values (1)")
    take()
    db.execute("update visits set id = 11")
    deleted, created = take()
    assert (deleted.type, created.type) == ("visits.deleted", "visits.created")
    assert deleted.transaction_id == created.transaction_id


def test_a_renamed_secret_stays_out_of_partitions_events(db, take):
    db.execute("insert into visits values (11, 0, 's'); alter table visits rename token to code")
    db.execute("insert into teens values ('s', 0, 12)")
    assert take()[-1].data == {"id": 12, "n": 0, "code": "[redacted]"}


def test_a_truncate_is_one_event_that_names_a_partition_if_it_was_only_that(db, take):
    db.execute("truncate visits")
    assert [(e.type, e.data, e.table_name) for e in take()] == [("visits.truncated", {}, "public.visits")]
    db.execute("truncate high, low")
    assert [e.data for e in take()] == [{"partition": "public.high"}, {"partition": "public.low"}]
    db.execute("do 'begin truncate visits; insert into low values (1); truncate low; end'")
    assert [e.type for e in take()] == ["visits.truncated", "visits.created", "visits.truncated"]


def test_a_later_partition_is_a_fault_until_tracked_again(db, take, faults):
    db.execute("create table later partition of visits for values from (30) to (40)")
    (fault,) = faults()
    assert "public.later has no TRUNCATE trigger" in fault.fault
    db.execute(fault.cure)
    db.execute("truncate later")
    assert [e.data for e in take()] == [{"partition": "public.later"}]
    assert faults() == []


def test_a_worker_covers_new_partitions_but_not_one_that_is_in_use(db, take, faults, connect):
    db.execute("create table idle partition of visits for values from (30) to (40)")
    db.execute("create table busy partition of visits for values from (40) to (50)")

    def cover():
        return db.execute("select rowcast.cover_partitions()").fetchone()[0]

    writer = connect()
    with writer.transaction(force_rollback=True):
        writer.execute("insert into busy values (41)")
        wait_for(cover)
        assert ["public.busy" in each.fault for each in faults()] == [True]
    assert (cover(), cover(), faults()) == (1, 0, [])
    db.execute("truncate idle; truncate busy")
    assert [e.data for e in take()] == [{"partition": "public.idle"}, {"partition": "public.busy"}]


def test_a_worker_leaves_a_partition_on_which_it_may_make_no_trigger(db, faults, make_role):
    other = make_role("admin")
    other.execute("create table logs (id int) partition by list (id); select rowcast.track('logs')")
    other.execute("create table logs_1 partition of logs for values in (1)")
    assert (db.execute("select rowcast.cover_partitions()").fetchone()[0], len(faults())) == (0, 1)
    other.execute(f"grant usage on schema {other.info.user} to public; grant trigger on logs_1 to public")
    assert (db.execute("select rowcast.cover_partitions()").fetchone()[0], len(faults())) == (1, 0)


def test_a_detached_or_dropped_partition_is_silent(db, take):
    db.execute("insert into visits values (1), (11)")
    take()
    db.execute(
        "alter table visits detach partition low; insert into low values (2); truncate low; drop table teens"
    )
    assert take() == []
    db.execute("select rowcast.untrack('visits')")
    assert db.execute("select from pg_trigger where tgname like '!%'").fetchall() == []


def test_a_tracked_table_can_be_attached(db, take, faults):
    db.execute("create table later (like visits); select rowcast.track('later')")
    db.execute("alter table visits attach partition later for values from (30) to (40)")
    (fault,) = [fault for fault in faults() if "two events" in fault.fault]
    assert fault.table_name == "public.later"
    db.execute(fault.cure)
    db.execute("insert into later values (31)")
    assert [e.type for e in take()] == ["visits.created"]


def test_rows_are_not_tracked_twice(db):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="tracked already"):
        db.execute("select rowcast.track('teens')")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="partition of a tracked table"):
        db.execute("select rowcast.untrack('teens')")


def test_a_connection_needs_no_more_memory_for_a_partition_than_the_docs_say(db, connect, cluster):
    def write_and_measure(ids):
        for n in ids:
            writer.execute(f"insert into visits values ({n}); update visits set n = 1 where id = {n}")
        return writer.execute("select sum(total_bytes) from pg_backend_memory_contexts").fetchone()[0]

    for n in range(30, 52):
        db.execute(f"create table visits_{n} partition of visits for values from ({n}) to ({n + 1})")
    writer = connect(user=cluster.info.user, password=cluster.info.password)
    before = write_and_measure(range(30, 32))
    assert (write_and_measure(range(32, 52)) - before) / 20 < 700 * 1024
