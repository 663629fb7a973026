"""Tests with real extensions and tools, which are slow to install. `make test-extensions` runs them."""

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from tests.support.programs import not_installed

DEBIAN_SUFFIXES = {"postgis": "postgis-3", "pg_repack": "repack", "pg_partman": "partman"}


@pytest.fixture
def superuser(superuser_url, db):
    """A superuser's connection to the test's database."""
    with psycopg.connect(make_conninfo(superuser_url, dbname=db.info.dbname), autocommit=True) as connection:
        yield connection


@pytest.fixture
def create_extension(superuser):
    """Creates an extension in the test's database, and gives its version."""

    def create(name, schema="public"):
        query = "select default_version from pg_available_extensions where name = %s"
        if not (available := superuser.execute(query, [name]).fetchone()):
            major = superuser.info.server_version // 10000
            not_installed(name, f"postgresql-{major}-{DEBIAN_SUFFIXES[name]}")
        superuser.execute(f"create schema if not exists {schema}; create extension {name} schema {schema}")
        return available[0]

    return create


@pytest.fixture
def events(db):
    """The type and data of each event in the inbox, and whether it was cut."""
    query = "select type, data::jsonb, truncated from rowcast.inbox order by position"
    return lambda: [tuple(row) for row in db.execute(query)]
