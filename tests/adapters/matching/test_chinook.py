"""Every row of a real schema, Luis Rocha's Chinook sample database, goes from trigger to receiver."""

import lzma
from collections import Counter
from pathlib import Path

import pytest
import standardwebhooks
from cloudevents.core.bindings.http import HTTPMessage, from_structured_event

from rowcast.core.webhooks.signing import standard_secret

CHINOOK = Path(__file__).parents[2] / "data" / "chinook.sql.xz"


@pytest.mark.timeout(300)
def test_every_row_arrives_as_a_verified_cloud_event(db, receiver, drain):
    tables, insert, rows = lzma.decompress(CHINOOK.read_bytes()).decode().partition("INSERT INTO")
    db.execute("create schema music; set search_path = music")
    db.execute(tables)
    db.execute("select rowcast.track_schema('music')")
    secret = db.execute(
        "select secret from rowcast.subscribe('all', '{*.created}', %s)", (receiver.url,)
    ).fetchone()[0]
    db.execute(insert + rows)
    drain()

    webhook, subjects = standardwebhooks.Webhook(standard_secret(secret)), set()
    for request in receiver.requests:
        webhook.verify(request.body, request.headers)
        event = from_structured_event(HTTPMessage(request.headers, request.body))
        assert event.get_type().endswith(".created")
        subjects.add(event.get_subject())

    assert len(receiver.requests) == len(subjects) == 15_607
    names = [name for (name,) in db.execute("select tablename from pg_tables where schemaname = 'music'")]
    assert Counter(subject.partition("/")[0] for subject in subjects) == {
        name: db.execute(f"select count(*) from {name}").fetchone()[0] for name in names
    }
