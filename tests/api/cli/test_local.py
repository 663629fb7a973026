from concurrent.futures import ThreadPoolExecutor

import pytest

from rowcast.adapters.local_postgres.private import PrivatePostgres


@pytest.fixture
def local_server(tmp_path):
    server = PrivatePostgres(tmp_path / ".rowcast/postgres")
    yield server
    server.crash()


def test_commands_share_the_private_postgres_and_the_last_one_stops_it(local_server, cli, db):
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda name: cli("store", "create", name, "--local"), ["north", "south"]))
    assert not local_server.is_running()
    assert db.execute("select from rowcast.stores where id = 'north'").rowcount == 0

    worker = cli.start("worker", "--local")
    worker.wait_for_output("Worker ready")
    assert {"north", "south"} <= set(cli("store", "list", "--local").stdout.split())
    assert local_server.is_running()
    assert worker.stop() == 0
    assert not local_server.is_running()
