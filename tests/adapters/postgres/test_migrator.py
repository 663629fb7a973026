import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from rowcast.adapters.postgres.database import connect
from rowcast.adapters.postgres.migrator import migrate, migration_script
from rowcast.adapters.postgres.schema import schema_fault, shipped_schema
from rowcast.core.errors import Conflict, Unavailable

SHIPPED = shipped_schema()


def with_migration(text, **changes):
    return replace(SHIPPED, migrations=SHIPPED.migrations | {"9000_next": text}, **changes)


def fault_in(url):
    async def ask():
        async with await connect(url) as connection:
            return await schema_fault(connection)

    return asyncio.run(ask())


def value(db, query):
    return db.execute(query).fetchone()[0]


def test_racing_migrations_install_once_and_a_later_one_writes_nothing(database_url, db):
    assert "not installed" in fault_in(database_url)
    db.execute(f"alter database {db.info.dbname} set default_transaction_isolation = 'repeatable read'")
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(migrate, [database_url] * 4))
    assert fault_in(database_url) is None
    assert value(db, "select array_agg(name order by name) from rowcast.migrations") == list(
        SHIPPED.migrations
    )

    writer = "select xmin::text from rowcast.schema_state"
    before = value(db, writer)
    migrate(database_url)
    assert value(db, writer) == before


def test_upgrading_gives_the_schema_of_a_fresh_install(database_url, make_database, dump):
    first = dict(list(SHIPPED.migrations.items())[:1])
    migrate(database_url, replace(SHIPPED, release="0.9.0", migrations=first, code=["select"]))
    assert "Run `rowcast migrate`" in fault_in(database_url)
    migrate(database_url)
    migrate(fresh := make_database())
    assert dump(database_url) == dump(fresh)


def test_changed_code_is_applied_again_and_tracking_goes_on(database_url, db):
    migrate(database_url)
    db.execute("create table orders (id int primary key, card text)")
    db.execute("select rowcast.track('orders', exclude => '{card}')")
    added = "create or replace function rowcast.answer() returns int language sql as 'select 42'"
    migrate(database_url, replace(SHIPPED, code=[*SHIPPED.code, added]))
    assert value(db, "select rowcast.answer()") == 42
    db.execute("insert into orders values (1, 'secret')")
    assert value(db, "select data::jsonb from rowcast.inbox") == {"id": 1}


def test_another_version_of_the_queue_replaces_ours_and_spares_the_hosts(database_url, db, dump):
    db.execute(SHIPPED.queue)
    db.execute("insert into public.procrastinate_jobs (queue_name, task_name) values ('host', 'send')")
    older = SHIPPED.queue + "; create table procrastinate_gone (id serial)"
    migrate(database_url, replace(SHIPPED, queue_version="3.0.0", queue=older))
    assert value(db, "select queue_version from rowcast.schema_state") == "3.0.0"
    migrate(database_url)
    assert value(db, "select queue_version from rowcast.schema_state") == SHIPPED.queue_version
    assert "procrastinate_gone" not in dump(database_url)
    assert value(db, "select count(*) from rowcast.procrastinate_jobs") == 0
    assert value(db, "select count(*) from public.procrastinate_jobs") == 1


def test_a_newer_database_is_refused(database_url):
    migrate(database_url, replace(SHIPPED, release="10.0.0", code=[*SHIPPED.code, "select"]))
    with pytest.raises(Unavailable, match=r"newer Rowcast \(10.0.0\)"):
        migrate(database_url)
    assert fault_in(database_url) is None, "the tables are the same, so older processes may go on"

    migrate(database_url, with_migration("create table rowcast.more ()", release="10.1.0"))
    assert "newer Rowcast (10.1.0)" in fault_in(database_url)


def test_a_failed_migration_changes_nothing(database_url, db):
    with pytest.raises(psycopg.errors.DivisionByZero):
        migrate(database_url, with_migration("select 1 / 0"))
    assert value(db, "select to_regnamespace('rowcast')") is None


def test_it_gives_up_instead_of_queueing_writers_behind_it(database_url, db):
    migrate(database_url)
    upgrade = with_migration("alter table rowcast.inbox add more int")
    with db.transaction():
        db.execute("select rowcast.emit('cart.opened', '{}')")
        with pytest.raises(Conflict, match="try again"):
            migrate(database_url, upgrade)
    migrate(database_url, upgrade)
    assert value(db, "select count(more) from rowcast.inbox") == 0


def test_a_role_without_create_is_told_the_cure_which_works(database_url, db, admin, owner):
    admin.execute(f"alter database {db.info.dbname} owner to current_user")
    with pytest.raises(Unavailable, match="may not create a schema") as refusal:
        migrate(database_url)
    admin.execute(refusal.value.message.partition("run: ")[2])
    migrate(database_url)
    assert fault_in(database_url) is None


def test_a_schema_that_is_someone_elses_or_in_use_is_refused(database_url, db, admin):
    admin.execute("create schema rowcast")
    with pytest.raises(Unavailable, match="does not own schema rowcast") as refusal:
        migrate(database_url)
    admin.execute(refusal.value.message.partition("run: ")[2])
    db.execute("create table rowcast.mine ()")
    with pytest.raises(Unavailable, match="did not make"):
        migrate(database_url)


def test_an_upgrade_by_a_superuser_keeps_the_owner(database_url, db, superuser_url, owner):
    migrate(database_url)
    migrate(
        make_conninfo(superuser_url, dbname=db.info.dbname), with_migration("create table rowcast.more ()")
    )
    assert value(db, "select tableowner from pg_tables where tablename = 'more'") == owner


def test_another_role_is_told_who_installed_it(database_url, db, superuser_url):
    migrate(make_conninfo(superuser_url, dbname=db.info.dbname))
    with pytest.raises(Unavailable, match="was installed by role"):
        migrate(database_url)
    assert "Connect as the role that ran `rowcast migrate`" in fault_in(database_url)


def test_a_server_older_than_the_oldest_supported_is_refused(db):
    script = migration_script().replace("< 140000", f"< {db.info.server_version + 1}")
    with pytest.raises(psycopg.Error, match="needs PostgreSQL 14 or newer, and this server runs"):
        db.execute(script)


def test_psql_runs_the_printed_sql_twice(cli, database_url, postgres_binaries):
    script = cli("migrate", "--print", env={"ROWCAST_DATABASE_URL": None}).stdout
    psql = [postgres_binaries / "psql", "-X", "-v", "ON_ERROR_STOP=1", "--dbname", database_url]
    subprocess.run(psql, input=script * 2, text=True, check=True)
    assert fault_in(database_url) is None


def test_the_script_leaves_the_callers_transaction_as_it_was(db):
    shown = "select array[current_setting('search_path'), current_setting('lock_timeout'), current_user]"
    with db.transaction():
        db.execute("set local search_path = public; set local lock_timeout = '9s'")
        before = value(db, shown)
        db.execute(migration_script())
        db.execute(migration_script())
        assert value(db, shown) == before
