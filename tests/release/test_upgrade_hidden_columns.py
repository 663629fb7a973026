"""What upgrading does to the hidden columns of a table that release 1.0 tracked."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from rowcast.adapters.postgres.migrator import migrate, migration_script
from tests.release.releases import Release
from tests.support.waiting import wait_for


@pytest.fixture
def database_url(make_database):
    return make_database()


def test_shadow_columns_are_hidden_at_once_and_the_new_default_waits_for_track(
    db, database_url, install_release
):
    def record():
        db.execute("insert into t values ('1', 'us', '2', true, '1'); delete from t")
        return db.execute("select data::jsonb from rowcast.inbox order by position desc").fetchone()[0]

    install_release(Release("1.0.0")).cli("migrate")
    track = "select rowcast.track('t', exclude => '{ssn}')"
    db.execute(f"create table t (ssn text, ssn_kind text, otp_code text, password_set boolean); {track}")
    db.execute("alter table t add new_ssn text")
    assert "new_ssn" in record()

    migrate(database_url)
    assert record() == {"ssn_kind": "us", "otp_code": "2", "password_set": "[redacted]"}
    db.execute(track)
    assert record() == {"ssn_kind": "us", "otp_code": "[redacted]", "password_set": True}


def test_writes_that_wait_for_the_upgrade_inside_the_old_trigger_are_recorded(
    db, database_url, install_release
):
    install_release(Release("1.0.0")).cli("migrate")
    db.execute("create table t (id int primary key, shop text, ssn text)")
    db.execute("select rowcast.track('t', exclude => '{ssn}', store_column => 'shop')")
    db.execute(
        """create table log (id int, pin text) partition by list (id);
           create table part partition of log default; select rowcast.track('log', redact => '{pin}')"""
    )
    locks = """select mode from pg_locks join pg_class c on c.oid = relation
               where pid = pg_backend_pid() and relnamespace = 'public'::regnamespace"""
    waiting = """select count(*) = 2 from pg_stat_activity
                 where datname = current_database() and wait_event_type = 'Lock' """
    with (
        ThreadPoolExecutor() as pool,
        psycopg.connect(database_url, autocommit=True) as cold,
        psycopg.connect(database_url, autocommit=True) as warm,
        psycopg.connect(database_url) as upgrade,
    ):
        # This plans the fast path. Moving the row to another store is the first use of the general one.
        warm.execute("insert into t values (1, 'a', 'HUSH')")
        upgrade.execute(migration_script().encode())
        assert upgrade.execute(locks).fetchall() == []
        writes = [
            pool.submit(cold.execute, "insert into t values (2, 'a', 'HUSH')"),
            pool.submit(warm.execute, "update t set shop = 'b' where id = 1"),
        ]
        wait_for(lambda: db.execute(waiting).fetchone()[0])
        upgrade.commit()
        for write in writes:
            write.result()
    events = db.execute("select data::jsonb from rowcast.inbox order by resource_id, position").fetchall()
    assert [data for (data,) in events] == [{"id": 1, "shop": shop} for shop in "aab"] + [
        {"id": 2, "shop": "a"}
    ]
