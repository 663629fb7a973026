"""A migrated database for each test, cloned from a template and owned by a plain role."""

import hashlib
import hmac
import os
import secrets
import shutil
from base64 import b64encode

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row

from rowcast.adapters.local_postgres.binaries import find_binaries
from rowcast.adapters.local_postgres.private import PrivatePostgres
from rowcast.adapters.postgres.migrator import migrate
from rowcast.core.settings import Settings

SERVER_SETTINGS = {
    "max_connections": 300,
    # Each test makes and drops a database, and both steps look through all the buffers.
    "shared_buffers": "32MB",
    "full_page_writes": "off",
    "log_checkpoints": "off",
    "shared_preload_libraries": "plpgsql",
}


@pytest.fixture(scope="session")
def postgres_version():
    """The major version that ROWCAST_TEST_POSTGRES_VERSION asks private servers to have, if any."""
    return int(os.environ.get("ROWCAST_TEST_POSTGRES_VERSION") or 0) or None


@pytest.fixture(scope="session")
def superuser_url(tmp_path_factory, postgres_version):
    """The server that ROWCAST_TEST_DATABASE_URL names, or else a throwaway one."""
    if url := os.environ.get("ROWCAST_TEST_DATABASE_URL"):
        yield url
        return
    folder = tmp_path_factory.mktemp("cluster")
    with PrivatePostgres(folder, version=postgres_version, fsync=False, settings=SERVER_SETTINGS) as server:
        yield server.url
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def cluster(superuser_url, postgres_version):
    with psycopg.connect(superuser_url, autocommit=True) as connection:
        assert postgres_version in (None, connection.info.server_version // 10000)
        yield connection


@pytest.fixture(scope="session")
def postgres_binaries(cluster):
    """The folder with a `psql` and a `pg_dump` that fit the tests' server."""
    return find_binaries(cluster.info.server_version // 10000)


@pytest.fixture(scope="session")
def owner(cluster):
    role = f"owner_{secrets.token_hex(4)}"
    cluster.execute(f"create role {role} login password '{quick_password(role)}'")
    return role


def quick_password(password):
    """Its SCRAM verifier with one round of hashing. The usual 4,096 take half of a connection's time."""
    salt = secrets.token_bytes(16)
    key = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    stored_key = hashlib.sha256(hmac.digest(key, b"Client Key", "sha256")).digest()
    server_key = hmac.digest(key, b"Server Key", "sha256")
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(x).decode() for x in (salt, stored_key, server_key)))


@pytest.fixture(scope="session")
def template(cluster, superuser_url, owner):
    name = f"template_{secrets.token_hex(4)}"
    cluster.execute(f"create database {name} owner {owner}")
    migrate(make_conninfo(superuser_url, dbname=name, user=owner, password=owner))
    yield name
    cluster.execute(f"drop database {name} with (force)")


@pytest.fixture
def make_database(cluster, superuser_url, owner):
    """Makes a database from a template, and gives its owner's connection string."""
    names = []
    # Copying files is the quicker way for a small database, and the only one before PostgreSQL 15.
    strategy = "strategy file_copy" if cluster.info.server_version >= 150000 else ""

    def make(template="template1"):
        names.append(f"test_{secrets.token_hex(6)}")
        cluster.execute(f"create database {names[-1]} owner {owner} template {template} {strategy}")
        return make_conninfo(superuser_url, dbname=names[-1], user=owner, password=owner)

    yield make
    for name in names:
        cluster.execute(f"drop database {name} with (force)")


@pytest.fixture
def database_url(make_database, template):
    url = make_database(template)
    with psycopg.connect(url) as connection:
        # A clone counts as a restored copy, in which nothing is sent.
        connection.execute("select rowcast.adopt()")
    return url


@pytest.fixture
def db(database_url):
    with psycopg.connect(database_url, autocommit=True, row_factory=namedtuple_row) as connection:
        yield connection


@pytest.fixture
def settings(database_url):
    """Override this fixture, with `msgspec.structs.replace`, to change what workers and servers run with."""
    return Settings(
        database_url=database_url,
        allow_targets=("127.0.0.1",),
        portal_allow_targets=("127.0.0.1",),
        retry_schedule=(0.1,) * 5,
    )
