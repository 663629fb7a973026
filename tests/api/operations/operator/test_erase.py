from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.types.json import Jsonb

from rowcast.api import App, Harness
from rowcast.api.operations.operator.erase import erase
from rowcast.core.errors import NotFound
from tests.adapters.shop import subscribe
from tests.adapters.targets.flow.making import make_flow
from tests.api.operations.operator.aged_log import column
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")


def tables_holding(db, text):
    tables = column(db, "select tablename from pg_tables where schemaname = 'rowcast' order by 1")
    holds = "select true from rowcast.{} t where strpos(t::text, %s) > 0"
    return [table for table in tables if column(db, holds.format(table), text)]


def test_nothing_of_the_resource_is_left_in_any_table(db, server, settings, drain, cli, make_receiver):
    patient = replace(settings, retry_schedule=(3600,), public_url=server.url)
    quoting = make_receiver(lambda request: (400, {}, request.body))
    subscribe(db, quoting.url, format="changes", retries=1)
    subscribe(db, quoting.url, format="changes")
    subscribe(db, f"{server.url}/api/events/echo")
    db.execute("select rowcast.alias('sale.made', 'order.created')")
    db.execute("insert into orders values (1, 'private'), (11, 'bystander')")
    drain(patient)
    db.execute("update orders set note = '' where id = 1")
    places = ["echoes", "event_log", "finished_deliveries", "inbox", "pending_deliveries"]
    assert tables_holding(db, "private") == places

    result = cli("erase", "order", "1")

    assert "events: 2, pending deliveries: 1, finished deliveries: 2, echoes: 1" in result.stdout
    assert tables_holding(db, "private") == []
    assert tables_holding(db, "bystander") == [place for place in places if place != "inbox"]
    drain(patient)
    history = db.execute("select type, actor, data from rowcast.events where resource_id = '1'").fetchall()
    assert history == [("order.erased", "system:cli", {})]
    assert quoting.requests[-1].json()["type"] == "order.erased"


def test_notes_tags_and_waiting_runs_go_too(db, api, operate, drain):
    actions = [
        {"type": "note", "text": "{{data.note}}"},
        {"type": "tag", "add": ["{{data.note}}"]},
        {"type": "wait", "seconds": 3600},
    ]
    flow = {"name": "label", "trigger": {"type": "event", "topics": ["order.created"]}, "actions": actions}
    api.post("/api/flows", json=flow).raise_for_status()
    db.execute("insert into orders values (1, 'private'), (2, 'bystander')")
    drain()
    removed = operate(erase, "order", "1", "default").removed
    assert (removed["notes"], removed["tags"], removed["pending deliveries"]) == (1, 1, 1)
    assert tables_holding(db, "private") == []
    assert {"resource_notes", "resource_tags"} <= set(tables_holding(db, "bystander"))


def test_other_stores_keep_theirs_and_are_named(db, operate, drain):
    db.execute("begin; select rowcast.set_store('acme'); insert into orders values (1, 'theirs'); commit")
    assert operate(erase, "order", "1", "default").other_stores == ["acme"]
    drain()
    assert operate(erase, "order", "1", "default").other_stores == ["acme"]
    assert tables_holding(db, "theirs") == ["event_log"]
    assert operate(erase, "order", "1", "acme").other_stores == []
    assert tables_holding(db, "theirs") == []


def test_a_store_that_no_worker_has_made_yet_can_be_erased_from(db, operate):
    db.execute("begin; select rowcast.set_store('acme'); insert into orders values (1, 'private'); commit")
    assert operate(erase, "order", "1", "acme").removed["unmatched events"] == 1


def test_long_keys_that_start_alike_are_told_apart(db, operate, drain):
    stem = "k" * 300
    for ending in "ab":
        db.execute("select rowcast.emit('page.viewed', '{}', resource_id => %s)", [stem + ending])
    drain()
    operate(erase, "page", stem + "a", "default")
    assert column(db, "select resource_id from rowcast.event_log") == [stem + "b"]


@pytest.mark.parametrize(("resource", "store"), [("orders", "default"), ("order", "acmee")])
def test_a_mistyped_name_is_refused_instead_of_reported_as_erased(db, operate, resource, store):
    with pytest.raises(NotFound):
        operate(erase, resource, "1", store)
    assert column(db, "select type from rowcast.inbox") == []


def test_a_row_that_the_matcher_is_moving_is_erased_too(db, database_url, operate):
    db.execute("insert into orders values (1, 'private')")
    with psycopg.connect(database_url) as matcher, ThreadPoolExecutor() as threads:
        matcher.execute("lock table rowcast.match_lock")
        matcher.execute(
            """with moved as (delete from rowcast.inbox returning *)
               insert into rowcast.event_log
               select rowcast.new_id(), transaction_id, occurred_at, store_id, type,
                   resource, resource_id, actor, data, changed, previous, table_name, truncated from moved"""
        )
        erasing = threads.submit(operate, erase, "order", "1", "default")
        waiting = "select pid from pg_stat_activity where %s = any(pg_blocking_pids(pid))"
        wait_for(lambda: column(db, waiting, matcher.info.backend_pid))
        matcher.commit()
        assert erasing.result().removed["events"] == 1
    assert tables_holding(db, "private") == []


@pytest.mark.parametrize("still_tracked", [True, False])
def test_a_composite_key_is_found_however_it_is_spaced(db, api, operate, drain, still_tracked):
    db.execute("create table lines (a int, b int, note text, primary key (a, b))")
    db.execute("select rowcast.track('lines', resource => 'line')")
    db.execute("insert into lines values (1, 2, 'private'), (1, 3, 'bystander')")
    db.execute(
        """select rowcast.publish('audit', 'line.seen', '{"note": "private"}', resource_id => '[1,2]')"""
    )
    drain()
    if not still_tracked:
        db.execute("select rowcast.untrack('lines')")
    assert column(db, "select type from rowcast.history('line', '[1,2]')") == ["line.created"]
    assert len(api.get("/api/resources/line/[1,2]").json()["history"]) == 1
    assert (
        len(api.get("/api/events", params={"resource": "line", "resourceId": "[1,2]"}).json()["events"]) == 1
    )
    operate(erase, "line", "[1,2 ]", "default")
    assert (tables_holding(db, "private"), tables_holding(db, "bystander")) == ([], ["event_log"])
    assert column(db, "select resource_id from rowcast.inbox") == ["[1, 2]"]


def test_a_text_key_that_looks_composite_is_taken_as_typed(db, operate, drain):
    db.execute("create table labels (name text primary key, note text)")
    db.execute("select rowcast.track('labels', resource => 'label')")
    db.execute("insert into labels values ('[1, 2]', 'private'), ('[1,2]', 'bystander')")
    drain()
    operate(erase, "label", "[1, 2]", "default")
    assert (tables_holding(db, "private"), tables_holding(db, "bystander")) == ([], ["event_log"])


def test_what_flows_published_because_of_it_goes_too_whatever_its_type(db, api, operate, drain):
    def copy_to(topic, type):
        return {"type": "publish", "topic": topic, "eventType": type, "payload": {"note": "{{data.note}}"}}

    make_flow(api, copy_to("crm", "lead.found"))
    make_flow(api, copy_to("mail", "letter.due"), trigger={"type": "event_bus", "topic": "crm"})
    db.execute("insert into orders values (1, 'private'), (2, 'bystander')")
    drain()
    assert operate(erase, "order", "1", "default").removed["events"] == 3
    assert tables_holding(db, "private") == []
    left = column(db, "select type from rowcast.event_log where strpos(data, 'bystander') > 0 order by id")
    assert left == ["order.created", "lead.found", "letter.due"]


def test_aliases_of_what_flows_published_go_too_with_all_that_came_of_them(db, api, operate, drain):
    def copy_to(topic, type):
        return {"type": "publish", "topic": topic, "eventType": type, "payload": {"note": "{{data.note}}"}}

    db.execute("select rowcast.alias(type, 'lead.found') from unnest('{lead.hot, lead.new}'::text[]) type")
    make_flow(api, copy_to("crm", "lead.found"))
    make_flow(
        api,
        copy_to("mail", "letter.due"),
        {"type": "note", "text": "{{data.note}}"},
        {"type": "tag", "add": ["{{data.note}}"]},
        trigger={"type": "event_bus", "topic": "crm", "eventType": "lead.hot"},
    )
    db.execute("insert into orders values (1, 'private'), (2, 'bystander')")
    drain()
    removed = operate(erase, "order", "1", "default").removed
    assert tables_holding(db, "private") == []
    assert (removed["events"], removed["notes"], removed["tags"]) == (5, 1, 1)
    assert tables_holding(db, "bystander") == ["event_log", "resource_notes", "resource_tags"]
    left = column(db, "select type from rowcast.event_log where strpos(data, 'bystander') > 0 order by type")
    assert left == ["lead.found", "lead.hot", "lead.new", "letter.due", "order.created"]


def test_projections_are_told_in_order_or_named(db, settings, operate, cli):
    app, seen = App(), []

    @app.projection("told", "order.created")
    def told(events, connection):
        seen.append([event.resource_id for event in events])

    told.erase(lambda event, connection: seen.append(f"{event.type} {event.resource_id}"))
    app.projection("untold", "order.created")(lambda events, connection: None)
    app.projection("hears_it_by_topic", "order.*")(lambda events, connection: None)
    app.projection("unconcerned", "invoice.*")(lambda events, connection: None)
    harness = Harness(settings, app)
    db.execute("insert into orders (id) values (1)")
    harness.drain()
    db.execute("insert into orders (id) values (2), (3)")
    assert "may keep a copy: untold. " in cli("erase", "order", "1").stderr
    db.execute("insert into orders (id) values (4)")
    harness.drain()
    assert seen == [["1"], ["2", "3"], "order.erased 1", ["4"]]


def test_a_batchs_echo_and_merged_deliveries_go_with_any_of_their_events(db, server, settings, drain, cli):
    batch = Jsonb({"maxEvents": 10})
    subscribe(db, f"{server.url}/api/events/echo", batch=batch, coalesce_ms=3_600_000)
    db.execute("insert into orders values (11, 'bystander'), (1, 'private')")
    for note in ("private 2", "private 3"):
        db.execute("update orders set note = %s where id = 1", (note,))
    db.execute("delete from orders where id = 1")
    drain(replace(settings, public_url=server.url))
    assert column(db, "select json_array_length(body::json) from rowcast.echoes") == [4]

    assert "finished deliveries: 4, echoes: 1" in cli("erase", "order", "1").stdout
    assert tables_holding(db, "private") == []
