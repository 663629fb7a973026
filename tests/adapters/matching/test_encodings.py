import secrets

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row

from rowcast.adapters.postgres.migrator import migrate
from tests.adapters.shop import deliveries, subscribe


@pytest.mark.parametrize(("encoding", "stray_byte"), [("SQL_ASCII", "e9"), ("WIN1252", "81")])
def test_bytes_with_no_unicode_form_block_nothing(
    cluster, database_url, owner, settings, make_receiver, drain, encoding, stray_byte
):
    name = f"test_{secrets.token_hex(6)}"
    cluster.execute(f"create database {name} owner {owner} template template0 encoding {encoding} locale 'C'")
    url = make_conninfo(database_url, dbname=name)
    receiver = make_receiver(lambda request: (400, {}, "日本".encode()))
    try:
        migrate(url)
        with psycopg.connect(url, autocommit=True, client_encoding="utf8", row_factory=namedtuple_row) as db:
            db.execute("create table notes (id int primary key, text text); select rowcast.track('notes')")
            subscribe(db, receiver.url, ["notes.*"], format="changes", retries=1, max_concurrency=1)
            db.execute(
                "insert into notes values (1, convert_from(%s, %s)), (2, 'größer')",
                (bytes.fromhex(f"61{stray_byte}22"), encoding),
            )
            drain(replace(settings, database_url=url))
            assert len(deliveries(db, "failed")) == 2
    finally:
        cluster.execute(f"drop database {name} with (force)")

    mended, whole = (request.json()["data"] for request in receiver.requests)
    assert (mended["after"], mended["truncated"]) == ({"id": 1, "text": 'a?"'}, True)
    assert whole["after"] == {"id": 2, "text": "größer"}
    assert "truncated" not in whole
