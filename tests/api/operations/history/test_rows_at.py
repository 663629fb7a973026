import psycopg
import pytest
from psycopg import errors
from psycopg.conninfo import make_conninfo

from rowcast.api.operations.operator.backfill import backfill


def rows_at(db, table="orders", at="infinity", store=None):
    query = f"select * from rowcast.rows_at(null::{table}, %s, store => %s) order by 1"
    return [tuple(row) for row in db.execute(query, [at, store])]


def now(db):
    return db.execute("select clock_timestamp()").fetchone()[0]


def test_hidden_columns_stores_and_changes_to_the_table(db, cluster, database_url):
    """No worker runs here, so every event is still in the inbox."""
    db.execute("""
        create table orders (id int primary key, shop text, token text not null, card text, seen int,
            note text);
        select rowcast.track('orders', store_column => 'shop', exclude => '{card}', ignore => '{seen}');
        insert into orders values (1, 'a', 't', 'c', 1, '[redacted]'), (2, 'b', 't', 'c', 1, 'n')""")
    first = now(db)
    db.execute("update orders set shop = 'a', id = 3 where id = 2")
    one = (1, "a", None, None, None, "[redacted]")
    assert rows_at(db, at=first) == [one, (2, "b", None, None, None, "n")]
    assert (rows_at(db, at=first, store="a"), rows_at(db, store="b")) == ([one], [])

    role = f"reader_{db.info.dbname}"
    cluster.execute(f"create role {role} login password 'p'")
    with psycopg.connect(make_conninfo(database_url, user=role, password="p"), autocommit=True) as reader:
        with pytest.raises(errors.InsufficientPrivilege):
            rows_at(reader)
        db.execute("select rowcast.grant_access(%s, 'read')", [role])
        assert rows_at(reader) == [one, (3, "a", None, None, None, "n")]

    db.execute("alter table orders add tier int not null default 5, add extra text")
    assert rows_at(db, at=first, store="a") == [(*one, 5, None)]
    db.execute("insert into orders values (4, 'c', 't', '', 1, repeat('x', 40000))")
    with pytest.raises(errors.DataException, match="was cut"):
        rows_at(db)
    assert len(rows_at(db, store="a")) == 2
    db.execute("update orders set note = '' where id = 4; update orders set note = 'n' where id = 4")
    assert len(rows_at(db)) == 3
    db.execute("alter table orders rename note to remark")
    with pytest.raises(errors.DataException, match="no value for remark"):
        rows_at(db)
    db.execute("truncate orders")
    assert rows_at(db) == []
    db.execute("create domain needed as text not null; alter table orders alter token type needed")
    with pytest.raises(errors.DataException, match="does not allow null"):
        rows_at(db)

    db.execute("""create table plain (n int); create table keyless (n int); select rowcast.track('keyless');
                  create table lists (id int primary key, docs jsonb[]); select rowcast.track('lists');
                  insert into lists values (1, array['[1]'::jsonb])""")
    for table, reason in [
        ("plain", "not tracked"),
        ("keyless", "no key"),
        ("int", "not a table"),
        ("lists", "its JSON"),
    ]:
        with pytest.raises(psycopg.DataError, match=reason):
            rows_at(db, table)
    db.execute("truncate lists; select rowcast.count_lost_events(1)")
    with pytest.raises(errors.DataException, match="Events were lost"):
        rows_at(db, "lists")
    db.execute("select rowcast.acknowledge_lost_events()")
    assert rows_at(db, "lists") == []


def test_values_stay_as_recorded_after_columns_are_altered(db, worker, operate):
    """The catalog shows these changes as it shows a harmless one, so none of them raises."""
    db.execute("""create table sums (id int primary key, cents int, a text, b text);
                  select rowcast.track('sums'); insert into sums values (1, 450, 'a', 'b')""")
    db.execute("alter table sums alter id type bigint, alter cents set not null")
    assert rows_at(db, "sums") == [(1, 450, "a", "b")]
    db.execute("""alter table sums alter cents type int using cents / 10;
                  alter table sums rename a to c; alter table sums rename b to a;
                  alter table sums rename c to b""")
    assert rows_at(db, "sums") == [(1, 450, "b", "a")]
    operate(backfill, "sums", restart=True, report=lambda progress: None)
    assert rows_at(db, "sums") == [(1, 45, "a", "b")]


def test_a_whole_backfill_makes_up_for_what_the_log_has_lost(db, commit, operate):
    def expire_all():
        commit("""update rowcast.stores set expired_through = (select last_id from rowcast.log_head);
                  delete from rowcast.event_log""")

    def fill():
        operate(backfill, "visits", restart=True, report=lambda progress: None)

    commit("""
        create table visits (id int primary key) partition by range (id);
        create table early partition of visits for values from (0) to (10);
        create table late partition of visits default;
        insert into visits values (1); select rowcast.track('visits'); select rowcast.emit('a.b')""")
    expire_all()
    commit("insert into visits values (2), (11), (12)")
    assert rows_at(db, "visits") == [(2,), (11,), (12,)]
    commit("truncate early")
    with pytest.raises(errors.DataException, match="partition"):
        rows_at(db, "visits")
    commit("select rowcast.mute(); delete from visits where id = 12")
    fill()
    assert rows_at(db, "visits") == [(11,)]

    commit("select")
    expire_all()
    lost = now(db)
    with pytest.raises(errors.DataException, match="Retention"):
        rows_at(db, "visits")
    fill()
    between = now(db)
    commit("insert into visits values (3)")
    fill()
    assert (rows_at(db, "visits", between), rows_at(db, "visits")) == ([(11,)], [(3,), (11,)])
    with pytest.raises(errors.DataException, match="Retention"):
        rows_at(db, "visits", lost)
