"""A real PgBouncer in front of a test's database."""

import os
import socket
import subprocess

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.programs import require_program
from tests.support.waiting import wait_for

CONFIGURATION = """
[databases]
{dbname} = host={host} port={server_port} user={user} password={password}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {mode}
default_pool_size = 40
server_round_robin = {round_robin:d}
"""


@pytest.fixture
def pgbouncer(tmp_path):
    """`pgbouncer(url, mode="transaction")` gives a URL for the same database through the pooler."""
    program = require_program("pgbouncer")
    processes = []

    def start(url, mode="transaction", round_robin=False):
        parts = {"host": "127.0.0.1", "port": 5432} | conninfo_to_dict(url)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        configuration, log = tmp_path / f"pgbouncer-{port}.ini", tmp_path / f"pgbouncer-{port}.log"
        options = {"server_port": parts["port"], "port": port, "mode": mode, "round_robin": round_robin}
        configuration.write_text(CONFIGURATION.format_map(parts | options))
        account = ["--user", "nobody"] if os.geteuid() == 0 else []
        with log.open("w") as file:
            processes.append(subprocess.Popen([program, *account, configuration], stderr=file))
        wait_for(lambda: "process up" in log.read_text() or processes[-1].poll() is not None)
        assert processes[-1].poll() is None, log.read_text()
        return make_conninfo(url, host="127.0.0.1", port=port)

    yield start
    for process in processes:
        process.kill()
        process.wait()
