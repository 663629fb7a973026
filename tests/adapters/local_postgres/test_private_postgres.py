import socket

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from rowcast.adapters.local_postgres.private import PrivatePostgres
from rowcast.core.errors import Unavailable


def ask(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


def test_data_and_address_outlast_a_stop_and_a_crash(private_postgres):
    url = private_postgres.create_database("shop")
    ask(url, "create schema shop; create table kept as select 7 as n")
    assert ask(url, "select schemaname from pg_tables where tablename = 'kept'") == "public"
    assert ask(url, "select rolsuper from pg_roles where rolname = current_user") is False

    private_postgres.settings["work_mem"] = "7MB"
    private_postgres.restart()
    assert ask(url, "show work_mem") == "7MB"
    assert "automatic recovery" not in private_postgres.log.read_text()

    private_postgres.crash()
    with pytest.raises(psycopg.OperationalError):
        ask(url, "select 1")
    private_postgres.start()
    assert ask(url, "select n from kept") == 7
    assert "automatic recovery" in private_postgres.log.read_text()

    private_postgres.stop()
    with socket.create_server(("127.0.0.1", private_postgres.port)):
        private_postgres.start()
    assert ask(private_postgres.create_database("shop"), "select n from kept") == 7

    private_postgres.settings["work_mem"] = "plenty"
    with pytest.raises(Unavailable, match=r"(?s)did not start.*work_mem"):
        private_postgres.restart()


def test_it_runs_under_a_long_closed_path_and_is_closed_to_others(tmp_path):
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o700)
    with PrivatePostgres(closed / ("long ü's " * 20) / "postgres") as server:
        assert ask(server.url, "show fsync") == "on"
        assert ask(server.url, "show listen_addresses") == "127.0.0.1"
        assert ask(server.url, "show unix_socket_directories") == ""
        assert server.folder.stat().st_mode & 0o077 == 0
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            ask(make_conninfo(server.url, password="another"), "select 1")
    assert not server.is_running()
