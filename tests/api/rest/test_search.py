"""Searches are compared with a plain SQL query, on a log whose ids follow the time only loosely."""

import json
import random
from datetime import UTC, datetime, timedelta

from rowcast.adapters.postgres import log_reader
from rowcast.api import Client
from rowcast.api.operations.log.events import EventQuery, list_events

START = datetime(2025, 6, 1, tzinfo=UTC)
READ_SO_FAR = """select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
                 where relnamespace = 'rowcast'::regnamespace and relname ~ '^event_log'"""
EXPECTED = """
    select array(select id from rowcast.event_log
    where store_id = 'default' and actor = coalesce(%(actor)s, actor) and type = coalesce(%(type)s, type)
      and transaction_id::text = coalesce(%(transactionId)s, transaction_id::text)
      and occurred_at >= coalesce(%(from)s::timestamptz, '-infinity')
      and occurred_at < coalesce(%(to)s::timestamptz, 'infinity') order by id)"""


def fill(db, size):
    """An event a minute, alternating between two stores. One in a hundred got its id three hours late."""
    db.execute(f"""
        insert into rowcast.stores (id, name) values ('other', 'other');
        insert into rowcast.event_log (
            id, transaction_id, occurred_at, store_id, type, resource, actor, data, changed, previous,
            truncated)
        select lpad(n::text, 26, '0'), (n / 6)::text::xid8,
               '{START}'::timestamptz + (n - (n % 100 = 0)::int * 180) * interval '1 minute'
                   + interval '400 us',
               case n % 2 when 0 then 'default' else 'other' end,
               case n % 3 when 0 then 'a.b' else 'a.c' end, 'a',
               case when n < 10 then 'user:rare' else 'user:' || n % 5 end, '{{}}', '{{}}', '{{}}', false
        from generate_series(1, {size}) n;
        insert into rowcast.event_types
        select store_id, type, count(*), 0, max(id), now() from rowcast.event_log group by 1, 2;
        analyze rowcast.event_log""")


def minute(number, microseconds=0):
    return (START + timedelta(minutes=number, microseconds=microseconds)).isoformat()


def test_searches_give_what_a_scan_would_with_and_without_their_indexes(db, server, monkeypatch):
    monkeypatch.setattr(log_reader, "MOST_SCANNED", 60)
    monkeypatch.setattr(log_reader, "BATCH", 25)
    fill(db, 700)
    pick, hits = random.Random(1), 0
    with Client(server.url, server.token()) as client:
        for turn in range(60):
            if turn == 50:
                db.execute("drop index rowcast.event_log_by_actor, rowcast.event_log_by_hour")
                db.execute("drop index rowcast.event_log_by_transaction")
            start = pick.randrange(-60, 720, 2)
            choices = {
                "actor": pick.choice(["user:1", "user:rare", "nobody", *[None] * 4]),
                "transactionId": pick.choice([str(start // 6 % 120), *[None] * 5]),
                "type": pick.choice(["a.b", None, None]),
                "from": pick.choice([minute(start, 400), minute(start, 401), None]),
                "to": pick.choice([minute(start + 2, 400), minute(start + 90, 401), None]),
            }
            (expected,) = db.execute(EXPECTED, choices).fetchone()
            choices["from_"], size = choices.pop("from"), pick.choice([20, 200])
            choices["to"] = choices["to"] and datetime.fromisoformat(choices["to"])
            assert [e.id for e in client.events(**choices, since="0", page_size=size)] == expected, choices
            assert [e.id for e in client.events(**choices, page_size=size)] == expected[::-1], choices
            hits += bool(expected)
    assert hits > 25


def test_a_search_reads_little_more_than_its_page(server, db):
    fill(db, 20_000)

    async def cost(context, query):
        async with context.transaction() as connection:
            (before,) = await (await connection.execute(READ_SO_FAR)).fetchone()
            page = await list_events(context.bound_to(connection), query)
            (after,) = await (await connection.execute(READ_SO_FAR)).fetchone()
        return len(page.events), after - before

    for selectors, length in [
        ({"actor": "user:rare"}, 4),
        ({"actor": "nobody"}, 0),
        ({"transaction_id": "1001"}, 3),
        ({"transaction_id": "99999"}, 0),
        ({"from_": minute(9010), "to": minute(9020)}, 5),
        ({"from_": minute(9011), "to": minute(9012)}, 0),
        ({"from_": minute(30_000)}, 0),
        ({"to": minute(-1000)}, 0),
        ({"actor": "user:2", "from_": minute(9000), "to": minute(9100)}, 10),
    ]:
        for since in (None, "0"):
            found, read = server.call(cost, EventQuery(**selectors, since=since))
            assert (found, read < 2500) == (length, True), (selectors, since, read)


def test_bad_selectors_are_refused_by_name(api):
    for field, value in [
        ("from", "yesterday"),
        ("to", "2025-06-01"),
        ("transactionId", "x"),
        ("transactionId", 2**64),
    ]:
        answer = api.get("/api/events", params={field: value})
        assert (answer.status_code, answer.json()["field"]) == (400, field)
    assert api.get("/api/events", params={"from": minute(2), "to": minute(1)}).json()["field"] == "to"


def test_tail_shows_every_match_of_a_period_or_transaction(cli, db):
    fill(db, 100)

    def numbers(*options):
        lines = cli("tail", "--no-follow", "--json", *options).stdout.splitlines()
        return [int(json.loads(line)["id"]) for line in lines]

    assert numbers("--from", minute(10), "--to", minute(60)) == list(range(10, 60, 2))
    assert numbers("--transaction", "2") == [12, 14, 16]
    assert numbers("--actor", "user:rare", "--last", 2, "--to", "1h") == [6, 8]
    assert "an age such as 2h" in cli("tail", "--from", "soon", status=2).stderr
