import json
import re

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from rowcast.api.operations.operator.doctor import diagnose
from rowcast.api.operations.subscriptions.named_secrets import SecretValue, put_secret
from rowcast.core.encryption import generate_key, keyring_of
from tests.api.operations.operator.aged_log import add_events, add_pending, add_subscription
from tests.support.waiting import wait_for


@pytest.fixture
def healthy(db, orders):
    db.execute("insert into rowcast.procrastinate_workers default values")


@pytest.fixture
def found(operate, healthy):
    """The text and cure of each finding of a level."""

    def find(level="fault", **options):
        findings = operate(diagnose, **options)
        return [f"{each.text} {each.cure or ''}" for each in findings if each.level == level]

    return find


def test_a_sound_set_up_passes_and_a_disabled_trigger_exits_1(db, orders, worker, cli):
    wait_for(lambda: db.execute("select true from rowcast.procrastinate_workers").fetchone())
    assert "No faults." in cli("doctor").stdout
    db.execute("alter table orders disable trigger user")
    assert re.search(r"fault +public.orders: .*disabled", cli("doctor", status=1).stdout)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("drop table orders; create table orders (id int primary key)", "public.orders"),
        ("alter table orders rename card_token to card", "card_token"),
        ("alter table orders rename id to number", "number"),
        (
            """create schema shop; create table shop.carts (id int primary key);
               select rowcast.track_schema('shop'); create table shop.coupons (id int primary key)""",
            "shop.coupons",
        ),
    ],
    ids=["made again", "excluded column renamed", "key renamed", "new table"],
)
def test_a_schema_change_that_needs_attention_is_named_with_its_cure(db, found, change, named):
    db.execute(change)
    (fault,) = found()
    assert named in fault
    assert "track" in fault


def test_a_new_partition_is_a_warning_with_its_cure(db, found, server):
    db.execute(
        """create table visits (id int primary key) partition by range (id); select rowcast.track('visits');
           create table visits_later partition of visits for values from (0) to (10)"""
    )
    (warning,) = found("warning")
    assert "visits_later" in warning
    assert "track" in warning
    assert found() == []
    listed = server.client(operator=True).get("/api/tables").json()
    assert [each["healthy"] for each in listed["tables"]] == [True, True]
    assert [each["isWarning"] for each in listed["faults"]] == [True]


def test_a_day_without_a_worker_shows_as_the_backlogs_size_and_age(db, found):
    db.execute("insert into orders (id) select generate_series(1, 1200)")
    db.execute("update rowcast.inbox set occurred_at = now() - interval '1 day'")
    db.execute("update rowcast.procrastinate_workers set last_heartbeat = now() - interval '1 day'")
    no_worker, backlog = found()
    assert no_worker.startswith("No worker is running")
    assert backlog.startswith("Unmatched events: 1,200, the oldest 24 hours old. Start `rowcast worker`")


def test_bad_filters_that_came_through_sql_are_faults(db, found, drain):
    db.execute(
        "select rowcast.subscribe('crm', '{order.*}', 'https://crm.example.com/', filter => 'data.a = 1')"
    )
    db.execute("select rowcast.alias('order.big', 'order.created', 'data.total >')")
    db.execute("insert into orders values (1)")
    drain()
    subscription, alias = found()
    assert re.match(r"The subscription crm in store default .* Invalid filter at position 7", subscription)
    assert alias.startswith("The alias order.big is disabled. Invalid filter")


def test_a_receivers_trouble_is_only_a_warning(db, found):
    gone, slow = add_subscription(db), add_subscription(db)
    db.execute(
        "update rowcast.subscribers set enabled = false, disabled_reason = 'Gone.' where id = %s", [gone]
    )
    add_pending(db, slow, add_events(db, 1))
    db.execute("update rowcast.pending_deliveries set next_attempt_at = now() - interval '3 hours'")
    assert found() == []
    warnings = " ".join(found("warning"))
    assert f"({gone}) is disabled. Gone." in warnings
    assert f"({slow}) is 3 hours behind." in warnings


@pytest.mark.parametrize("keys", [(), (generate_key(),)], ids=["plain", "encrypted"])
def test_a_named_secret_that_is_not_set_is_a_fault(db, found, operate, settings, keys):
    settings = replace(settings, encryption_keys=keys)
    crm, chat, other, paused = (add_subscription(db) for _ in range(4))
    change = "update rowcast.subscribers set {} = %s where id = %s".format
    for id in (crm, paused):
        header = keyring_of(settings).encrypt("Key {{ secrets.CRM_KEY }}", id)
        db.execute(change("headers"), [json.dumps({"X-Key": header}), id])
    db.execute(change("enabled"), [False, paused])
    db.execute(change("requests"), ['[{"path": "/{{secrets.HOOK}}"}]', chat])
    db.execute(change("headers"), ['{"X-Note": "secrets.NONE"}', other])
    header, path = found(settings=settings)
    assert header.startswith("The named secret CRM_KEY is not set in store default")
    assert f"crm ({crm})." in header and paused not in header
    assert "HOOK" in path and chat in path
    operate(put_secret, "CRM_KEY", SecretValue("k"), settings=settings)
    assert found(settings=settings) == [path]


def test_a_capture_fault_counts_for_a_day(db, found, drain):
    db.execute("insert into orders values (1); update rowcast.inbox set fault = true")
    drain()
    (fault,) = found()
    assert "order.created without their data: 1 so far" in fault
    db.execute("update rowcast.event_types set last_fault_at = now() - interval '25 hours'")
    assert found() == []


def test_a_stopped_projection_and_a_hold_are_faults(db, found, settings):
    db.execute(
        "insert into rowcast.projections (name, topics, stopped_reason) "
        "values ('totals', '{*}', 'It raised.')"
    )
    db.execute("insert into rowcast.projections (name, topics, failure) values ('sums', '{*}', 'KeyError')")
    hold, failing, projection = found(settings=replace(settings, hold=True))
    assert hold.startswith("ROWCAST_HOLD is set")
    assert "sums has stopped. KeyError" in failing
    assert "rebuild" not in failing
    assert "rowcast rebuild totals" in projection


def test_a_superuser_owner_gets_a_warning(found, superuser_url, database_url):
    assert found("warning") == []
    here = make_conninfo(superuser_url, dbname=conninfo_to_dict(database_url)["dbname"])
    with psycopg.connect(here) as superuser:
        superuser.execute("alter table rowcast.inbox owner to current_user")
        superuser.execute("grant select on rowcast.inbox to public")
    (warning,) = found("warning")
    assert "superuser" in warning


def test_a_transaction_pooler_is_a_fault_until_a_listen_url_is_set(found, settings, pgbouncer):
    pooled = replace(settings, database_url=pgbouncer(settings.database_url, mode="transaction"))
    (fault,) = found(settings=pooled)
    assert "ROWCAST_LISTEN_URL" in fault
    assert found(settings=replace(pooled, listen_url=settings.database_url)) == []


def test_a_database_without_rowcast_is_a_fault(found, settings, make_database):
    (fault,) = found(settings=replace(settings, database_url=make_database()))
    assert "rowcast migrate" in fault
