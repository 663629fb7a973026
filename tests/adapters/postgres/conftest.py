import re
import subprocess

import psycopg
import pytest


@pytest.fixture
def database_url(make_database):
    """Here a database starts without Rowcast."""
    return make_database()


@pytest.fixture
def admin(superuser_url, db):
    with psycopg.connect(superuser_url, dbname=db.info.dbname, autocommit=True) as connection:
        yield connection


@pytest.fixture
def dump(postgres_binaries):
    def schema_of(url):
        command = [postgres_binaries / "pg_dump", "--schema-only", "--dbname", url]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        # Each dump has a random key on these lines.
        return re.sub(r"(?m)^\\(un)?restrict .*", "", printed)

    return schema_of
