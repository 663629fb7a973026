"""Postgres servers that a test may stop, crash or configure."""

import shutil
import subprocess

import pytest

from rowcast.adapters.local_postgres.private import PrivatePostgres


@pytest.fixture
def make_postgres(tmp_path_factory, postgres_version):
    """Starts a `PrivatePostgres(**options)`, without fsync unless asked, or a standby of another."""
    servers = []

    def make(*, standby_of=None, fsync=False, version=postgres_version, **options):
        server = PrivatePostgres(tmp_path_factory.mktemp("postgres"), fsync=fsync, version=version, **options)
        servers.append(server)
        if standby_of:
            standby_of.stop()
            subprocess.run(
                ["cp", "-a", standby_of.data, standby_of.folder / "password", server.folder], check=True
            )
            standby_of.start()
            (server.data / "standby.signal").touch()
            server.settings["primary_conninfo"] = standby_of.url
        server.start()
        return server

    yield make
    for server in servers:
        server.crash()
        shutil.rmtree(server.folder)


@pytest.fixture
def private_postgres(make_postgres):
    """An empty running server. `.create_database(name)` gives a plain owner's URL to migrate."""
    return make_postgres()
