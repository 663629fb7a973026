"""What a Django project needs to run in a child process, since the suite itself never sets Django up."""

import os
import secrets

import pytest
from psycopg.conninfo import make_conninfo

from tests.support.databases import quick_password


@pytest.fixture
def django_url(cluster, superuser_url):
    """An empty database, whose owner may also make test databases. All of those are dropped afterwards."""
    name = f"django_{secrets.token_hex(4)}"
    cluster.execute(f"create role {name} login createdb password '{quick_password(name)}'")
    cluster.execute(f"create database {name} owner {name}")
    yield make_conninfo(superuser_url, dbname=name, user=name, password=name)
    for (each,) in cluster.execute(
        "select datname from pg_database where datdba = %s::regrole", [name]
    ).fetchall():
        cluster.execute(f"drop database {each} with (force)")
    cluster.execute(f"drop role {name}")


def child_environment(**variables):
    """Without the suite's own settings, or the plugins that make pytest slow to start."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("ROWCAST_", "PYTEST_"))
    }
    return inherited | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | variables
