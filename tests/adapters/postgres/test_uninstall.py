from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest

from rowcast.adapters.postgres.migrator import installed_in, migrate
from rowcast.adapters.postgres.schema import shipped_schema
from rowcast.adapters.postgres.uninstaller import uninstall
from rowcast.core.errors import Conflict
from tests.support.waiting import wait_for

SHOP = """
create table orders (id int primary key, shop text, card text, api_key text);
create table visits (id int, day date) partition by range (day);
create table old_visits partition of visits default;
"""
USE = """
select rowcast.track('orders', exclude => '{card}', store_column => 'shop');
select rowcast.track('visits');
select rowcast.subscribe('crm', '{orders.*}', 'https://crm.example.com/hook');
select rowcast.grant_access('pg_monitor', 'admin');
insert into orders values (1, 'acme', '4242', 'key');
"""


@pytest.mark.parametrize(
    "preparation",
    [
        "select",
        "create schema rowcast",
        "create schema rowcast; grant usage on schema rowcast to pg_read_all_stats",
    ],
)
def test_the_schema_is_left_as_it_was(database_url, db, dump, preparation):
    db.execute(SHOP + preparation)
    before = dump(database_url)
    migrate(database_url)
    db.execute(USE)
    assert dump(database_url) != before

    uninstall(database_url)
    assert dump(database_url) == before
    db.execute("update orders set card = null")
    assert db.execute("select id from orders").fetchall() == [(1,)]


def test_a_table_made_like_a_tracked_one_is_no_obstacle(database_url, db):
    migrate(database_url)
    db.execute(SHOP + USE + "create table archive (like orders including all)")
    uninstall(database_url)
    assert db.execute("select from pg_statistic_ext union all select from archive").fetchall() == []


def test_the_users_own_dependents_are_named_and_nothing_is_dropped(database_url, db):
    migrate(database_url)
    db.execute("""
        create view recent as select id from rowcast.events;
        create function count_events() returns bigint return (select count(*) from rowcast.events);
        create function announce() returns void language plpgsql
            as $$ begin perform rowcast.emit('a.b', '{}'); end $$;
        create function unrelated() returns text language sql
            as $$ select current_setting('rowcast.actor', true) $$;
        create table plans (id text default rowcast.new_id(), store text references rowcast.stores);
        create table rowcast.strayed (id serial primary key);
    """)
    migrate(database_url, replace(shipped_schema(), release="1000.0.0"))
    with pytest.raises(Conflict) as refusal:
        uninstall(database_url)
    assert [line.strip() for line in refusal.value.message.splitlines()[1:]] == [
        "constraint plans_store_fkey on table public.plans",
        "default value for column id of table public.plans",
        "function public.announce()",
        "function public.count_events()",
        "table rowcast.strayed",
        "view public.recent",
    ]
    assert db.execute("select * from recent").fetchall() == []


def test_it_gives_up_while_a_tracked_table_is_held(database_url, db):
    migrate(database_url)
    db.execute(SHOP + USE)
    with db.transaction():
        db.execute("select from orders")
        with pytest.raises(Conflict, match="Nothing was changed"):
            uninstall(database_url)
    assert installed_in(database_url)


@pytest.mark.parametrize("first, second", [("orders", "visits"), ("visits", "orders")])
def test_it_yields_to_a_transaction_that_crosses_it_and_tries_again(database_url, db, first, second):
    migrate(database_url)
    db.execute(SHOP + USE)
    waiting = "select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()"
    with psycopg.connect(database_url) as application, ThreadPoolExecutor() as threads:
        application.execute(f"lock table {first} in row exclusive mode")
        removal = threads.submit(uninstall, database_url)
        wait_for(lambda: db.execute(waiting).rowcount)
        application.execute(f"insert into {second} (id) values (2)")
        application.execute(f"insert into {first} (id) values (2)")
        application.commit()
        removal.result()
    assert not installed_in(database_url)


def test_the_command_asks_first(cli, database_url):
    migrate(database_url)
    assert "Remove Rowcast from database test_" in cli("uninstall", input="n\n", status=1).stderr
    assert installed_in(database_url)
    assert "has been removed" in cli("uninstall", input="y\n").stdout
    assert "not installed" in cli("uninstall", "--yes").stdout
