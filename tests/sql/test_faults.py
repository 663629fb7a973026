"""A fault in capture leaves the application's statement intact, unless the table is strict."""

import psycopg
import pytest

BREAK_INBOX = [
    "alter table rowcast.inbox add check (false)",
    "alter table rowcast.inbox rename to gone",
    """create function refuse() returns trigger language plpgsql as $$ begin raise '%', new.data; end $$;
       create trigger refuse before insert on rowcast.inbox for each row execute function refuse()""",
]
UNCONVERTIBLE = """
    create type mood as enum ('SECRET');
    create function mood_json(mood) returns json language plpgsql as $$
    begin raise 'no JSON for %', $1; end $$;
    create cast (mood as json) with function mood_json;
    create table t (id int primary key, shop text, mood mood)"""
# No value is known to defeat the conversion of single columns, so this makes one do so.
UNDESCRIBABLE = f"""{UNCONVERTIBLE};
    create function rowcast.value_json(value mood, boolean, out converted jsonb, out is_exact boolean)
    language plpgsql as $$ begin raise 'no JSON for %', value; end $$"""


def lost(db):
    return db.execute("select * from rowcast.lost_event_counts()").fetchone()


@pytest.mark.parametrize("damage", BREAK_INBOX, ids=["check", "missing", "trigger"])
def test_an_inbox_that_refuses_costs_only_a_warning(db, notices, damage):
    db.execute(f"create table t (id int primary key, note text); select rowcast.track('t'); {damage}")
    db.execute("insert into t values (1, 'SECRET'), (2, 'SECRET'); update t set note = '' where id = 1")
    assert len(db.execute("table t").fetchall()) == 2
    db.execute("truncate t")
    assert [
        notice.startswith("WARNING Rowcast could not record a write to public.t") for notice in notices
    ] == [True] * 4
    assert "SECRET" not in str(notices)
    assert lost(db) == (4, 4)


@pytest.mark.parametrize("write", ["insert into t values (2, 'SECRET')", "truncate t"])
def test_a_strict_table_fails_the_write(db, write):
    db.execute("create table t (id int primary key, note text); insert into t values (1)")
    db.execute(f"select rowcast.track('t', strict => true); {BREAK_INBOX[0]}")
    with pytest.raises(psycopg.Error, match="Rowcast could not record") as caught:
        db.execute(write)
    assert "SECRET" not in str(caught.value)
    assert db.execute("select id from t").fetchall() == [(1,)]
    assert lost(db) == (0, 0)


def test_every_lost_event_is_counted_whoever_writes_and_even_if_rolled_back(db, make_role):
    writer = make_role()
    db.execute("create table t (shop text); insert into t values ('a'); grant all on t to public")
    db.execute(f"select rowcast.track('t', store_column => 'shop'); {BREAK_INBOX[0]}")
    writer.execute("update public.t set shop = 'a'")
    assert lost(db) == (0, 0)
    # A move between stores is two events.
    writer.execute("update public.t set shop = 'b'")
    assert lost(db) == (2, 2)
    with writer.transaction(force_rollback=True):
        writer.execute("delete from public.t")
    assert lost(db) == (3, 3)


def test_a_later_refusal_fails_the_statement_and_loses_nothing(db):
    db.execute("create table t (id int primary key); select rowcast.track('t')")
    db.execute("alter table rowcast.inbox add check (resource_id <> '2')")
    with pytest.raises(psycopg.errors.CheckViolation):
        db.execute("insert into t values (1), (2)")
    assert db.execute("table t").fetchall() == []
    assert lost(db) == (0, 0)


def test_a_write_goes_on_even_if_its_loss_cannot_be_counted(db, notices):
    db.execute(f"create table t (id int); select rowcast.track('t'); {BREAK_INBOX[0]}")
    db.execute("drop sequence rowcast.lost_events; insert into t values (1)")
    assert db.execute("table t").fetchall() == [(1,)]
    assert "could not record" in notices[-1]


def test_a_stand_in_marks_a_row_that_cannot_be_converted(db, take, notices):
    db.execute(f"{UNDESCRIBABLE}; select rowcast.track('t', store_column => 'shop')")
    db.execute("insert into t values (1, 'acme', null), (2, 'acme', 'SECRET'), (3, 'acme', null)")
    events = take(faults=True)
    assert [(e.type, e.store_id, e.resource_id, e.truncated, e.fault) for e in events] == [
        ("t.created", "acme", "1", False, None),
        ("t.created", "acme", "2", True, True),
        ("t.created", "acme", "3", False, None),
    ]
    assert events[1].data == {}
    assert len(notices) == 1
    assert "SECRET" not in notices[0]


def test_a_strict_table_takes_no_stand_in(db):
    db.execute(f"{UNDESCRIBABLE}; select rowcast.track('t', strict => true)")
    with pytest.raises(psycopg.Error, match="Rowcast could not record"):
        db.execute("insert into t values (1, 'acme', 'SECRET')")


def test_an_excluded_column_need_not_be_convertible(db, take):
    db.execute(f"{UNCONVERTIBLE}; create domain needed as mood not null; alter table t add other needed")
    db.execute("select rowcast.track('t', exclude => '{mood, other}')")
    db.execute("insert into t values (1, 'acme', 'SECRET', 'SECRET')")
    assert [(e.data, e.truncated) for e in take()] == [({"id": 1, "shop": "acme"}, False)]


def test_a_write_goes_on_and_is_counted_if_the_columns_to_hide_cannot_be_looked_up(db, connect):
    db.execute("create table people (id int primary key); select rowcast.track('people')")
    writer = connect(options="-c lock_timeout=1ms")
    with db.transaction():
        db.execute("lock table rowcast.later_secrets")
        writer.execute("insert into people values (1)")
    assert db.execute("select total from rowcast.lost_event_counts()").fetchone() == (1,)
    writer.execute("insert into people values (2)")
    assert db.execute("select resource_id from rowcast.inbox where resource = 'people'").fetchall() == [
        ("2",)
    ]
