"""`initdb` with no locale makes SQL_ASCII databases, which hold UTF-8 without knowing it."""

import pytest
from psycopg.conninfo import make_conninfo

from rowcast.adapters.postgres.migrator import migrate


@pytest.fixture
def database_url(make_database):
    url = make_conninfo(make_database("template0 encoding 'SQL_ASCII' locale 'C'"), client_encoding="UTF8")
    migrate(url)
    return url


def test_a_unicode_escape_in_json_costs_no_other_column(db, take):
    db.execute("create table t (id int, doc json); select rowcast.track('t')")
    db.execute("select set_config('request.jwt.claims', %s, false)", (r'{"name": "Ren\u00e9"}',))
    db.execute("insert into t values (1, %s)", (r'"caf\u00e9"',))
    assert [(e.data, e.truncated) for e in take()] == [({"id": 1, "doc": r'"caf\u00e9"'}, True)]


@pytest.mark.parametrize("character", ["a", "é", "☕", "🙂"])
def test_strings_are_cut_between_characters(db, take, character):
    db.execute("create table t (body text, doc jsonb); select rowcast.track('t')")
    body = "x" + character * 40_000
    db.execute("insert into t values (%s)", (body,))
    # Fields that are each smaller than the body, and together leave it too little room.
    db.execute(
        """select rowcast.emit(
               'a.b', jsonb_object_agg(n, repeat('x', 150)) || jsonb_build_object('body', %s::text))
           from generate_series(1, 199) n""",
        (body,),
    )
    assert [e.data["body"] for e in take()] == [body[:1000], body[:200]]
