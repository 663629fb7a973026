import pytest

from rowcast.adapters.postgres.database import connect
from rowcast.adapters.postgres.table_names import find_table
from rowcast.core.errors import InvalidInput, NotFound


def test_every_option_reaches_the_table(cli, db):
    db.execute("create table orders (id int, shop text, card text, pin text, seen date, no int, title text)")
    shown = cli(
        *[
            "track",
            "orders",
            "--resource",
            "order",
            "--key",
            "shop, id",
            "--exclude",
            "card",
            "--redact",
            "pin",
        ],
        *["--ignore", "seen", "--ignore", "no", "--store-column", "shop", "--number-column", "no"],
        *["--name-column", "title", "--strict"],
    ).stdout
    assert "order.*" in shown
    table = db.execute("select * from rowcast.tracked_tables").fetchone()
    assert (table.resource, table.key, table.exclude, table.redact) == (
        "order",
        ["shop", "id"],
        ["card"],
        ["pin"],
    )
    assert (sorted(table.ignore), table.store_column, table.strict) == (["no", "seen"], "shop", True)
    assert (table.number_column, table.name_column) == ("no", "title")

    again = cli("track", "orders", "--redact", "pin")
    assert "No longer excluded or redacted in public.orders: card\n" in again.stderr
    assert "cart" in cli("track", "orders", "--exclude", "cart", status=1).stderr


def test_a_schema_is_tracked_listed_and_untracked_even_after_a_drop(cli, db):
    db.execute("""
        create schema "Sales";
        create table "Sales"."OrderItem" (id int primary key);
        create table "Sales".users (id int primary key, password text);
    """)
    tracked = cli("track", "--schema", "Sales")
    assert "order_item.*" in tracked.stdout
    assert "password" in tracked.stderr

    db.execute('drop table "Sales".users')
    assert cli("track").stdout.count("NOT RECORDING") == 1
    assert cli("untrack", "Sales.OrderItem", "Sales.users").stdout.count("no longer tracked") == 2
    assert db.execute("select from rowcast.tracked_tables").rowcount == 0


@pytest.mark.anyio
async def test_tables_are_found_as_people_type_them(db, database_url):
    db.execute("""
        create schema "Sales";
        create table "Sales"."OrderItem" (); create table "ship to" (); create table plans ();
        create table users (); create table "Users" ();
    """)
    async with await connect(database_url) as connection:
        for typed in ("Sales.OrderItem", '"Sales"."OrderItem"', 'Sales."OrderItem"'):
            assert await find_table(connection, typed) == '"Sales"."OrderItem"'
        assert await find_table(connection, "ship to") == 'public."ship to"'
        assert await find_table(connection, "PUBLIC.Plans") == "public.plans"
        assert await find_table(connection, "users") == "public.users"
        assert await find_table(connection, '"Users"') == 'public."Users"'
        with pytest.raises(InvalidInput, match="could mean"):
            await find_table(connection, "Users")
        with pytest.raises(NotFound, match=r'Did you mean "Sales"\."OrderItem"'):
            await find_table(connection, "orderitem")


def test_include_and_show_reach_the_table_and_what_is_withheld_is_named(cli, db):
    db.execute("create table people (id int primary key, name text, ssn text)")
    assert "include id,name" in cli("track", "people", "--include", "id,name").stdout
    assert "in public.people: ssn\n" in cli("track", "people").stderr

    db.execute("select rowcast.track('people', exclude => '{ssn}'); alter table people add ssn_kind text")
    again = cli("track", "people", "--exclude", "ssn")
    assert "withheld ssn_kind" in again.stdout
    assert "name it in the option show" in again.stderr
    assert "in public.people: ssn_kind\n" in cli("track", "people", "--exclude=ssn", "--show=ssn_kind").stderr


def test_store_via_is_an_option_of_the_command_and_of_a_file(cli, db, tmp_path):
    db.execute("create table orders (id int primary key, shop text)")
    db.execute("create table lines (id int primary key, order_id int references orders)")
    refused = cli("track", "lines", "--store-via", "order_id", status=1)
    assert "rowcast.track('public.orders', store_column" in refused.stderr
    file = tmp_path / "rowcast.toml"
    file.write_text("""
        [[tables]]
        name = "orders"
        store_column = "shop"
        [[tables]]
        name = "lines"
        store_via = "order_id"
        """)
    cli("apply", str(file))
    tracked_at = "select max(tracked_at) from rowcast.tracked_tables"
    first = db.execute(tracked_at).fetchone()
    cli("apply", str(file))
    assert db.execute(tracked_at).fetchone() == first
    assert "store via order_id" in cli("track").stdout
