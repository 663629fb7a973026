import secrets
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support.waiting import wait_for

LEVELS = ["read committed", "repeatable read", "serializable"]


def publish(connection, key=None, topic="infra.alerts", store=None):
    connection.execute("select rowcast.publish(%s, 'disk.full', '{}', %s, store => %s)", (topic, key, store))


def recorded(db):
    return db.execute("select count(*) from rowcast.inbox").fetchone()[0]


def age_keys(db, seconds):
    db.execute(
        """update rowcast.bus_keys
           set held_during = tstzrange(lower(held_during) - shift, upper(held_during) - shift)
           from make_interval(secs => %s) shift""",
        (seconds,),
    )


def begin(database_url, level):
    """A transaction that has taken its snapshot."""
    connection = psycopg.connect(database_url)
    connection.execute(f"set transaction isolation level {level}")
    connection.execute("select 1")
    return connection


def test_a_publication_carries_the_transactions_actor_and_store(db, drain):
    with db.transaction():
        db.execute("select rowcast.set_actor('user:7'), rowcast.set_store('acme')")
        db.execute(
            """select rowcast.publish('infra.alerts', 'disk.full', '{"pct": 95}', resource_id => 'a')"""
        )
    drain()
    assert db.execute(
        "select store_id, bus_topic, type, resource_id, actor, data from rowcast.events"
    ).fetchall() == [("acme", "infra.alerts", "disk.full", "a", "user:7", {"pct": 95})]


def test_a_key_counts_within_its_store_and_topic(db):
    for _ in range(2):
        publish(db, "web-1")
        publish(db, "web-2")
        publish(db, "web-1", topic="other")
        publish(db, "web-1", store="acme")
        publish(db, "é" * 10_000)
    assert recorded(db) == 5
    publish(db)
    publish(db)
    assert recorded(db) == 7


def test_five_minutes_count_from_the_first_and_not_from_a_duplicate(db):
    publish(db, "k")
    age_keys(db, 280)
    publish(db, "k")
    assert recorded(db) == 1
    age_keys(db, 21)
    publish(db, "k")
    publish(db, "k")
    assert recorded(db) == 2


@pytest.mark.parametrize("level", LEVELS)
def test_racing_publishers_record_each_key_once_and_none_fails(db, database_url, level):
    start = Barrier(8)

    def race(_):
        with psycopg.connect(database_url, autocommit=True) as connection:
            connection.execute(f"set default_transaction_isolation = '{level}'")
            for key in range(25):
                start.wait(20)
                publish(connection, str(key))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(race, range(8)))
    assert recorded(db) == 25


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("ending", "survivor"), [("commit", "user:first"), ("rollback", "user:second")])
def test_a_second_publisher_waits_to_see_whether_the_first_commits(db, database_url, level, ending, survivor):
    with ThreadPoolExecutor(1) as thread, begin(database_url, level) as second:
        blocked = f"select pg_blocking_pids({second.info.backend_pid}) <> '{{}}'"
        with begin(database_url, level) as first:
            first.execute("select rowcast.set_actor('user:first')")
            second.execute("select rowcast.set_actor('user:second')")
            publish(first, "k")
            waiting = thread.submit(publish, second, "k")
            wait_for(lambda: db.execute(blocked).fetchone()[0])
            getattr(first, ending)()
        waiting.result()
    assert db.execute("select actor from rowcast.inbox").fetchall() == [(survivor,)]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("age", "expected"), [(0, 1), (301, 2)])
def test_a_key_taken_after_the_snapshot_counts_for_five_minutes(db, database_url, level, age, expected):
    with begin(database_url, level) as late:
        publish(db, "k")
        age_keys(db, age)
        publish(late, "k")
    assert recorded(db) == expected


def test_a_true_serialization_failure_is_not_taken_for_a_duplicate(db, database_url):
    db.execute("create table stock (n int)")
    with begin(database_url, "serializable") as publisher:
        publisher.execute("select from stock")
        with begin(database_url, "serializable") as other:
            other.execute("select from rowcast.bus_keys")
            other.execute("insert into stock values (1)")
        with pytest.raises(psycopg.errors.SerializationFailure):
            publish(publisher, "k")


def test_a_muted_or_undone_publication_leaves_its_key_free(db):
    with db.transaction():
        db.execute("select rowcast.mute()")
        publish(db, "k")
    with db.transaction(), db.transaction(force_rollback=True):
        publish(db, "k")
    assert recorded(db) == 0
    publish(db, "k")
    assert recorded(db) == 1


def test_many_keys_in_one_transaction_take_no_subtransaction_ids(db):
    db.execute("select rowcast.publish('t', 'a.b', '{}', n::text) from generate_series(1, 500) n")
    assert db.execute(
        "select count(*) as keys, count(distinct xmin::text) from rowcast.bus_keys"
    ).fetchone() == (500, 1)


@pytest.mark.parametrize(
    ("arguments", "blamed"),
    [
        ("null, 'a.b'", "topic"),
        ("'', 'a.b'", "topic"),
        ("'infra.*', 'a.b'", "topic"),
        ("'a/b', 'a.b'", "topic"),
        ("repeat('t', 201), 'a.b'", "topic"),
        ("'t', 'alert'", "type"),
        ("'t', 'subscription.created'", "type"),
        ("'t', 'a.b', '[1]'", "payload"),
        ("'t', 'a.b', '{}', ''", "deduplication_key"),
        ("'t', 'a.b', resource_id => repeat('r', 1001)", "resource_id"),
    ],
)
def test_a_bad_argument_is_named(db, arguments, blamed):
    with pytest.raises(psycopg.errors.InvalidParameterValue) as refusal:
        db.execute(f"select rowcast.publish({arguments})")
    assert refusal.value.diag.column_name == blamed


def test_publishing_takes_the_emit_level(db, cluster, database_url):
    role = f"publisher_{secrets.token_hex(4)}"
    cluster.execute(f"create role {role} login password '{role}'")
    with psycopg.connect(make_conninfo(database_url, user=role, password=role), autocommit=True) as guest:
        db.execute("select rowcast.grant_access(%s, 'read')", (role,))
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            publish(guest, "k")
        db.execute("select rowcast.grant_access(%s, 'emit')", (role,))
        publish(guest, "k")
    assert db.execute("select actor from rowcast.inbox").fetchall() == [(f"db:{role}",)]
