"""Tables that take their store from a parent row."""

import psycopg
import pytest

from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.postgres.database import open_database

SHOP = """
    create table orders (id int primary key, shop text, note text);
    create table lines (
        id int primary key, note text,
        order_id int references orders on delete cascade on update cascade deferrable);
    create table parts (id int primary key, line_id bigint references lines on delete cascade);
    create table bolts (id int primary key, part_id int references parts on delete cascade);
    select rowcast.track('orders', store_column => 'shop');
    select rowcast.track('lines', store_via => 'order_id');
    select rowcast.track('parts', store_via => 'line_id');
    select rowcast.track('bolts', store_via => 'part_id');
    insert into orders values (1, 'a'), (2, 'b');
"""
FILL = """
    insert into lines (id, order_id) values (1, 1), (2, 2);
    insert into parts values (1, 1), (2, 2);
    insert into bolts values (1, 1), (2, 2);
"""


@pytest.fixture
def stores(db, take):
    """`stores(statements)` runs them, and gives each event as "type id store"."""

    def run(statements, connection=db):
        take()
        connection.execute(statements)
        return [f"{event.type} {event.resource_id} {event.store_id}" for event in take()]

    return run


def everywhere(verb, tables=("lines", "parts", "bolts")):
    return [f"{table}.{verb} {row}" for table in tables for row in ("1 a", "2 b")]


def general_path_calls(cluster_connection):
    query = "select coalesce(sum(calls), 0) from pg_stat_xact_user_functions where funcname = 'capture_row'"
    return cluster_connection.execute(query).fetchone()[0]


@pytest.mark.parametrize("isolation", ["read committed", "repeatable read", "serializable"])
def test_rows_have_their_parents_store_through_three_keys_and_a_cascade(db, stores, notices, isolation):
    db.execute(SHOP)
    db.execute(f"set default_transaction_isolation = '{isolation}'; set rowcast.store = 'claimed'")
    assert stores(FILL) == everywhere("created")
    assert stores("update lines set note = 'x'") == everywhere("updated", ["lines"])
    assert stores("delete from orders") == everywhere("deleted", ["orders", "lines", "parts", "bolts"])
    assert notices == []


def test_ordinary_writes_and_cascades_stay_on_the_fast_path(db, cluster, connect):
    db.execute(SHOP)
    cluster.execute(f"alter database {db.info.dbname} set track_functions = 'pl'")
    writer = connect()
    with writer.transaction():
        writer.execute(FILL + "insert into lines values (3); update lines set note = 'x'; delete from orders")
        assert general_path_calls(writer) == 0
        writer.execute("insert into orders values (1, 'a'); update lines set order_id = 1")
        assert general_path_calls(writer) == 1


def test_moves(db, stores):
    db.execute(SHOP + FILL + "insert into orders values (3, 'b')")
    assert stores("update lines set order_id = 2 where id = 1") == ["lines.deleted 1 a", "lines.created 1 b"]
    assert stores("update lines set order_id = 3 where id = 1") == ["lines.updated 1 b"]
    assert stores("update orders set id = 4 where id = 3") == ["orders.updated 4 b", "lines.updated 1 b"]
    assert stores("update orders set shop = 'c' where id = 4") == ["orders.deleted 4 b", "orders.created 4 c"]
    assert stores("select rowcast.backfill_batch('bolts', null, 10)") == [
        "bolts.snapshot 1 c",
        "bolts.snapshot 2 b",
    ]
    assert stores("update lines set order_id = null where id = 1") == [
        "lines.deleted 1 c",
        "lines.created 1 unassigned",
    ]


def test_a_row_without_a_parent_is_unassigned_and_never_takes_a_claimed_store(db, stores):
    db.execute(SHOP + "set rowcast.store = 'claimed'")
    assert stores("""
        set constraints all deferred;
        delete from orders where id = 1;
        insert into lines (id, order_id) values (1, 1), (2, null);
        update lines set note = 'x';
        insert into orders values (1, 'c');
        truncate bolts""") == [
        "orders.deleted 1 a",
        "lines.created 1 unassigned",
        "lines.created 2 unassigned",
        "lines.updated 1 unassigned",
        "lines.updated 2 unassigned",
        "orders.created 1 c",
        "bolts.truncated None unassigned",
    ]


def test_a_child_whose_trigger_fires_before_its_parents_still_finds_the_store(db, stores):
    db.execute("""
        create table users (id int primary key);
        create table posts (id int primary key, shop text, author int);
        create table comments (
            id int primary key, author int references users on delete cascade,
            post_id int references posts on delete cascade);
        alter table posts add foreign key (author) references users on delete cascade;
        select rowcast.track('posts', store_column => 'shop');
        select rowcast.track('comments', store_via => 'post_id');
        insert into users values (1); insert into posts values (1, 'a', 1);
        insert into comments values (1, 1, 1)""")
    assert stores("delete from users") == ["comments.deleted 1 a", "posts.deleted 1 a"]


def test_a_writer_needs_no_rights_on_the_parent_and_cannot_plant_a_store(db, stores, make_role):
    db.execute(SHOP + FILL)
    writer = make_role("read", "emit", "admin")
    db.execute(f"grant all on lines to {writer.info.user}")
    assert stores("insert into lines (id, order_id) values (3, 2)", writer) == ["lines.created 3 b"]
    for attempt in (
        "insert into rowcast.deleted_parents (key_hash, store_id) values ('', 'b')",
        "select rowcast.note_deleted_parent('{x}', 'b')",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            writer.execute(attempt)
    # The family that a backfill passes through its caller is believed only as Rowcast gave it.
    db.execute("update orders set note = 'private'")
    altered = """
        select rowcast.snapshot_row(p.tracking, 'lines', p.layout, l,
            row(true, (p.family).path, 3, '{}', null, null)::rowcast.family, p.family_proof)
        from rowcast.plan_backfill('lines') p, lines l where id = 1"""
    assert stores(altered, writer) == ["lines.snapshot 1 a"]


def test_partitions_composite_keys_odd_types_and_hidden_keys(db, stores, notices):
    db.execute("""
        create table "Orders" (code char(4), at timestamptz, "loop" numeric, primary key (at, code))
            partition by range (at);
        create table old_orders partition of "Orders" for values from (minvalue) to ('2020-01-01');
        create table new_orders partition of "Orders" default;
        create table lines (id int primary key, "order" text collate "C", at timestamptz,
            foreign key ("order", at) references "Orders" (code, at) on delete cascade
        ) partition by hash (id);
        create table all_lines (at timestamptz, "order" text collate "C", id int not null);
        alter table lines attach partition all_lines for values with (modulus 1, remainder 0);
        select rowcast.track('"Orders"', store_column => 'loop', exclude => '{code}');
        select rowcast.track('lines', store_via => 'order');
        insert into "Orders" values ('x', '2019-01-01Z', 1.50), ('x', '2021-01-01Z', 2);
        set timezone = 'Asia/Tokyo'""")
    notices.clear()
    assert stores("insert into lines values (1, 'x', '2019-01-01Z'), (2, 'x', '2021-01-01Z')") == [
        "lines.created 1 1.50",
        "lines.created 2 2",
    ]
    assert stores('delete from "Orders"')[2:] == ["lines.deleted 1 1.50", "lines.deleted 2 2"]
    assert notices == []


def test_refusals_name_their_cure(db, make_role, stores, faults):
    def refusal(connection, statement):
        with pytest.raises(psycopg.errors.InvalidParameterValue) as raised:
            connection.execute(statement)
        assert raised.value.diag.column_name == "store_via"
        return raised.value.diag

    db.execute(SHOP)
    db.execute("""
        create table plain (id int primary key);
        create table nuts (id int primary key, size int, bolt_id int references bolts,
            plain_id int references plain, nut_id int references nuts)""")
    for options, message in {
        "store_via => 'nothing'": "has no column",
        "store_via => 'size'": "no foreign key",
        "store_via => 'plain_id'": "public.plain is not tracked",
        "store_via => 'bolt_id'": "at most three",
        "store_via => 'nut_id'": "that table itself",
        "store_via => 'bolt_id', store_column => 'size'": "can't be combined",
        "store_via => 'bolt_id', exclude => '{bolt_id}'": "excluded or redacted",
    }.items():
        assert message in refusal(db, f"select rowcast.track('nuts', {options})").message_primary

    app = make_role("admin")
    app.execute("""
        create table carts (id int primary key, shop text);
        create table items (id int primary key, cart_id int references carts);
        alter table carts enable row level security;
        create policy own on carts using (shop = current_setting('app.shop', true));
        select rowcast.track('carts', store_column => 'shop');
        insert into carts values (1, 'a')""")
    track = "select rowcast.track('items', store_via => 'cart_id')"
    refused = refusal(app, track)
    assert "may not read" in refused.message_primary
    assert "Row security" in refused.message_primary
    app.execute(f"{refused.message_hint}; {track}")
    assert stores("insert into items values (1, 1)", app) == ["items.created 1 a"]
    assert faults() == []

    app.execute(f"revoke select on carts from {db.info.user}")
    assert stores("insert into items values (2, 1)", app) == ["items.created 2 unassigned"]
    (fault,) = faults()
    app.execute(fault.cure)
    assert stores("insert into items values (3, 1)", app) == ["items.created 3 a"]
    app.execute("create policy narrow on carts as restrictive using (id > 0)")
    assert "bypassrls" in refusal(app, track).message_hint


SWAP = "alter table {0} rename {1} to x; alter table {0} rename {2} to {1}; alter table {0} rename x to {2}"
CHANGES = [
    (SWAP.format("orders", "shop", "note"), "a", "was renamed"),
    (SWAP.format("orders", "shop", "note"), "a", None),
    (
        "alter table orders rename to former; create table orders as select id, 'b' as shop from former",
        "a",
        "not tracked",
    ),
    (
        "drop table orders; alter table former rename to orders; alter table orders rename id to no",
        "a",
        "key was",
    ),
    ("select rowcast.untrack('orders')", "unassigned", "public.orders is not tracked, so events go"),
    ("select rowcast.track('orders')", "unassigned", "without store_column"),
    ("select rowcast.track('orders', store_column => 'note')", "other", None),
    ("alter table lines drop constraint lines_order_id_fkey", "unassigned", "no foreign key"),
    ("alter table lines add foreign key (order_id) references orders on delete cascade", "other", None),
    ("alter table lines rename order_id to parent", "other", "was renamed"),
    ("alter table orders drop note", "unassigned", "gone or hidden"),
    ("select rowcast.track('orders', store_column => 'shop')", "a", "was renamed"),
    ("drop table orders cascade", "unassigned", "no foreign key"),
    ("alter table lines drop parent", "unassigned", "no foreign key"),
]


def test_schema_changes_never_fail_a_write_or_give_it_another_store(db, connect, stores, faults):
    db.execute(SHOP + FILL + "update orders set note = 'other'")
    writer = connect()
    write = "insert into parts values (9, 1); delete from parts where id = 9"
    stores(write, writer)
    for change, store, fault in CHANGES:
        db.execute(change)
        for _ in ("before a worker has noticed", "after"):
            assert stores(write, writer) == [f"parts.created 9 {store}", f"parts.deleted 9 {store}"], change
            db.execute("select rowcast.refresh_captures()")
        found = [each.fault for each in faults()]
        assert any(fault in each for each in found) if fault else not found, (change, found)


def test_a_cascade_follows_renamed_keys_and_the_options_are_listed(db, stores, faults):
    db.execute(
        SHOP + FILL + "alter table orders rename id to no; alter table lines rename order_id to parent"
    )
    assert stores("delete from orders") == everywhere("deleted", ["orders", "lines", "parts", "bolts"])
    for fault in faults():
        db.execute(fault.cure)
    listed = (
        "select store_column, store_via from rowcast.tracked_tables where resource in ('lines', 'orders')"
    )
    assert [tuple(row) for row in db.execute(listed)] == [(None, "parent"), ("shop", None)]


@pytest.mark.anyio
async def test_housekeeping_forgets_deleted_parents(db, settings):
    db.execute(SHOP + FILL + "delete from orders")
    count = "select count(*) from rowcast.deleted_parents"
    assert db.execute(count).fetchone() == (6,)
    async with open_database(settings) as database:
        await tidy(database)
    assert db.execute(count).fetchone() == (0,)
