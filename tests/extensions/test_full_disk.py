"""A whole database on a small file system, which fills while the application's table still has room."""

import os
import subprocess
from pathlib import Path

import psycopg
import pytest

from rowcast.adapters.local_postgres.binaries import server_account
from rowcast.adapters.postgres.migrator import migrate
from rowcast.api.operations.operator.doctor import diagnose
from tests.support.programs import require_program

MOUNT = "mount -t tmpfs -o size=32m,mode=0700 small /mnt && echo mounted && exec cat"


@pytest.fixture
def disk():
    """32 MB, mounted in a namespace of its own, so that it needs no root and can't be left behind."""
    command = [require_program("unshare"), "--map-root-user", "--mount", "sh", "-c", MOUNT]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd="/", **server_account()
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("This machine allows no user namespaces, in which to mount a small file system")
        yield Path(f"/proc/{holder.pid}/root/mnt")


@pytest.fixture
def database_url(disk, private_postgres):
    url = private_postgres.create_database("shop")
    with psycopg.connect(private_postgres.url, autocommit=True) as superuser:
        superuser.execute(f"create tablespace small location '{disk}'")
        superuser.execute("alter database shop set tablespace small")
    migrate(url)
    return url


def as_server(*command):
    """Only the server's account can write to the disk."""
    options = {"capture_output": True, "text": True, "cwd": "/", "env": {"PATH": os.defpath}}
    return subprocess.run(command, **options, **server_account()).stderr


def test_every_write_on_a_full_disk_is_recorded_counted_or_refused(db, disk, operate, cli):
    for table, is_strict in (("orders", False), ("payments", True)):
        db.execute(f"create table {table} (id int primary key, n int) with (fillfactor = 10)")
        db.execute(
            f"insert into {table} values (1, 0); select rowcast.track('{table}', strict => {is_strict})"
        )
    db.execute("update orders set n = -1; update payments set n = -1")
    warnings = []
    db.add_notice_handler(lambda notice: warnings.append(notice.message_primary))

    assert "No space left" in as_server("dd", "if=/dev/zero", f"of={disk}/filler", "bs=4k", "count=9000")
    for n in range(1, 301):
        db.execute("update orders set n = %s", [n])
    # A smaller event may still fit into what is left of the inbox's last page.
    for refused in ("update payments set n = n + 1", "select rowcast.emit('order.paid')"):
        with pytest.raises(psycopg.errors.DiskFull):
            for _ in range(100):
                db.execute(refused)

    assert db.execute("select n from orders").fetchone().n == 300
    query = "select count(*) from rowcast.inbox where resource = 'orders' and data::jsonb -> 'n' > '0'"
    lost = 300 - db.execute(query).fetchone().count
    assert lost > 200
    assert warnings == ["Rowcast could not record a write to public.orders (SQLSTATE 53100)"] * lost
    assert f"up to {lost}." in cli("doctor", status=1).stdout

    as_server("rm", disk / "filler")
    cli("backfill", "--restart", "orders")
    last = db.execute("select type, data::jsonb from rowcast.inbox order by position desc limit 1").fetchone()
    assert last == ("orders.snapshot", {"id": 1, "n": 300})
    cli("doctor", "--acknowledge", status=None)
    assert not any("were lost" in each.text for each in operate(diagnose))
