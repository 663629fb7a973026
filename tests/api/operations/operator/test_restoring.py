import dataclasses
import subprocess

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from rowcast.adapters.postgres.migrator import migrate, migration_script
from rowcast.adapters.postgres.schema import shipped_schema
from rowcast.api.operations.operator.doctor import adopt, diagnose
from tests.adapters.shop import add_orders, order_ids, subscribe
from tests.api.operations.operator.aged_log import column

IS_RESTORED = "select rowcast.is_restored()"


def test_a_dump_restored_into_a_new_cluster_sends_nothing_until_it_is_adopted(
    db, orders, settings, receiver, drain, cli, private_postgres, postgres_binaries
):
    subscribe(db, receiver.url)
    add_orders(db, 1)
    drain()
    (cursor,) = column(db, "select max(id) from rowcast.events")
    # The dump catches a subscription just begun, a worker's lease, and a write not yet matched.
    db.execute("update rowcast.subscribers set start_snapshot = '4000000000:4000000000:'")
    db.execute(
        """with dispatcher as (insert into rowcast.dispatchers default values returning id)
           update rowcast.subscriber_states set slots = jsonb_build_object(id, '[32, 32]'::jsonb)
           from dispatcher"""
    )
    add_orders(db, 2)
    dump = subprocess.check_output([postgres_binaries / "pg_dump", "-Fc", settings.database_url])
    restored = replace(settings, database_url=private_postgres.create_database("restored"))
    restore = [postgres_binaries / "pg_restore", "--no-owner", "--exit-on-error", "-d", restored.database_url]
    subprocess.run(restore, input=dump, check=True)
    there = {"ROWCAST_DATABASE_URL": restored.database_url}

    with psycopg.connect(restored.database_url, autocommit=True) as copy:
        add_orders(copy, 3)
        drain(restored)
        assert order_ids(receiver) == [1]
        since_cursor = (
            "select resource_id from rowcast.events where id > %s and resource = 'order' order by id"
        )
        assert column(copy, since_cursor, cursor) == ["2", "3"]
        assert "rowcast doctor --adopt" in cli("doctor", env=there, status=1).stdout

        report = cli("doctor", "--adopt", env=there, status=None).stdout
        assert report.startswith("Adopted")
        assert "restored copy" not in report
        assert "all in order" in report
        add_orders(copy, 4)
        drain(restored)
    assert sorted(order_ids(receiver)) == [1, 2, 3, 4]
    assert column(db, IS_RESTORED) == [False]


def test_a_standby_is_a_fault_and_needs_no_step_once_promoted(
    make_postgres, settings, operate, drain, receiver
):
    primary = make_postgres()
    url = primary.create_database("shop")
    migrate(url)
    standby = make_postgres(standby_of=primary)
    address = conninfo_to_dict(standby.url)
    failed_over = replace(
        settings, database_url=make_conninfo(url, host=address["host"], port=address.get("port"))
    )
    assert "standby" in operate(diagnose, settings=failed_over)[0].text

    with psycopg.connect(standby.url, autocommit=True) as superuser:
        superuser.execute("select pg_promote()")
    with psycopg.connect(failed_over.database_url, autocommit=True) as promoted:
        promoted.execute("select rowcast.subscribe('crm', '{shop.*}', %s)", [receiver.url])
        promoted.execute("select rowcast.emit('shop.reopened', '{}')")
    drain(failed_over)
    assert [request.json()["type"] for request in receiver.requests] == ["shop.reopened"]


def test_a_template_copy_counts_as_restored(make_database, template):
    with psycopg.connect(make_database(template)) as copy:
        assert column(copy, IS_RESTORED) == [True]


def test_adopting_the_real_installation_leaves_its_leases_alone(db, operate):
    subscribe(db, "https://crm.example.com/hook")
    db.execute("insert into rowcast.dispatchers default values")
    assert operate(adopt) is False
    assert column(db, "select count(*) from rowcast.dispatchers") == [1]


def test_an_installation_stays_itself_through_another_tool_vacuums_and_upgrades(make_database):
    url = make_database()
    with psycopg.connect(url, autocommit=True) as db:
        with db.transaction():
            db.execute("create table schema_versions (version int)")
            with db.transaction():
                db.execute(migration_script().encode())
        assert column(db, IS_RESTORED) == [False]
        for vacuum in ("freeze", "full", "(full, freeze)"):
            db.execute(f"vacuum {vacuum} rowcast.home")
            assert column(db, IS_RESTORED) == [False]
        shipped = shipped_schema()
        later = {**shipped.migrations, "9999_later": "create table rowcast.later ()"}
        migrate(url, dataclasses.replace(shipped, migrations=later, code=[*shipped.code, "select"]))
        assert column(db, IS_RESTORED) == [False]


@pytest.mark.parametrize("dumped", ["--data-only", "--clean"])
def test_a_restore_over_the_same_database_is_recognised(db, database_url, postgres_binaries, dumped):
    dump = [postgres_binaries / "pg_dump", dumped, "--table=rowcast.home", database_url]
    script = subprocess.check_output(dump)
    db.execute("delete from rowcast.home")
    subprocess.run([postgres_binaries / "psql", "-Xq", database_url], input=script, check=True)
    assert column(db, "select count(*) from rowcast.home") == [1]
    assert column(db, IS_RESTORED) == [True]
