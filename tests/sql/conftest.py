import json
import secrets
from contextlib import ExitStack
from decimal import Decimal

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row


@pytest.fixture
def take(db):
    """`take()` empties the inbox and gives its events, with exact numbers. Stand-ins must be asked for."""

    def take(faults=False):
        query = "with gone as (delete from rowcast.inbox returning *) select * from gone order by position"
        rows = db.execute(query).fetchall()
        assert faults or not any(row.fault for row in rows)
        return [row._replace(data=_decode(row.data), previous=_decode(row.previous)) for row in rows]

    return take


def _decode(text):
    return json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)


@pytest.fixture
def notices(db):
    """Everything that the server says to `db` besides results."""
    heard = []
    db.add_notice_handler(
        lambda n: heard.append(
            f"{n.severity} {n.message_primary} {n.message_detail} {n.message_hint} {n.context}"
        )
    )
    return heard


@pytest.fixture
def connect(database_url):
    """`connect(**conninfo)` opens one more connection to the test's database."""
    with ExitStack() as stack:
        yield lambda **parts: stack.enter_context(
            psycopg.connect(make_conninfo(database_url, **parts), autocommit=True, row_factory=namedtuple_row)
        )


@pytest.fixture
def make_role(cluster, connect, db):
    """`make_role(*levels)` gives the connection of a new plain role, which owns a schema of its own name."""

    def make(*levels):
        role = f"role_{secrets.token_hex(4)}"
        cluster.execute(f"create role {role} login password '{role}'")
        db.execute(f"grant create on database {db.info.dbname} to {role}")
        for level in levels:
            db.execute("select rowcast.grant_access(%s, %s)", (role, level))
        connection = connect(user=role, password=role)
        connection.execute(f"create schema {role}")
        return connection

    return make


@pytest.fixture
def faults(db):
    return lambda: db.execute("select * from rowcast.table_faults()").fetchall()
