import io
import json
from contextlib import contextmanager
from dataclasses import replace

import pytest
from django.apps import apps
from django.core import checks
from django.core.management import CommandError, call_command
from django.core.management.sql import emit_pre_migrate_signal
from django.db import connection, migrations, models, transaction
from django.db.migrations.state import ProjectState
from ledger import events as ledger_events
from ledger.models import Entry
from market.models import Cafe, Line, Order, Place, Tag

from rowcast.api import Conflict, Harness
from rowcast.api.django import declarations, track
from rowcast.api.django.drift import Comparison


def sql(text):
    with connection.cursor() as cursor:
        cursor.execute(text)
        return cursor.fetchall() if cursor.description else None


def run(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def drift():
    return [str(message) for message in checks.run_checks(databases=["default"])]


@contextmanager
def declaring(models=None, rules=None):
    """Stands for an edit of events.py."""
    before = declarations.tracked_models[:], dict(declarations.rules)
    declarations.tracked_models[:] = before[0] if models is None else models
    if rules is not None:
        declarations.rules.clear()
    try:
        yield
    finally:
        declarations.tracked_models[:] = before[0]
        declarations.rules.update(before[1])


def test_every_way_of_writing_is_recorded_in_its_store(rowcast):
    (order,) = Order.objects.bulk_create([Order(total=5)])
    Order.objects.update(status="paid")
    sql("update market_order set amount = 6, status = 'sent'")
    Line.objects.create(order=order)
    order.tags.add(Tag.objects.create(name="gift"))
    cafe = Cafe.objects.create(name="Corner")
    Cafe.objects.update(name="Edge", seats=2)
    cafe.delete()
    order.delete()
    events = rowcast.events()
    assert sorted(event.type for event in events) == sorted(
        [
            *("order.updated", "order.updated", "order.paid", "cafe.updated", "market_place.updated"),
            *(
                f"{resource}.{verb}"
                for resource in ("order", "line", "market_order_tags", "cafe", "market_place")
                for verb in ("created", "deleted")
            ),
        ]
    )
    assert {(event.type, event.store_id) for event in events if event.store_id != "acme"} == set()
    assert rowcast.one("order.paid").data.keys() == {"id", "Shop Id", "status", "amount"}
    assert "tok_" not in repr(events)
    assert sql("select type, data::jsonb ->> 'amount' from rowcast.public_events") == [("order.paid", "5")]


def test_loaddata_records_nothing_and_flush_records_truncations(rowcast, tmp_path):
    fixture = tmp_path / "orders.json"
    fixture.write_text(json.dumps([{"model": "market.order", "pk": 900, "fields": {}}]))
    with transaction.atomic():
        run("loaddata", fixture)
        Order.objects.create(status="after")
    assert Order.objects.count() == 2
    assert [event.data["status"] for event in rowcast.drain()] == ["after"]
    run("flush", "--no-input")
    Order.objects.create()
    assert [event.type for event in rowcast.drain() if event.resource == "order"] == [
        "order.truncated",
        "order.created",
    ]


@pytest.mark.django_db(transaction=True, databases=["default", "ledger", "cache"])
def test_a_second_database_has_its_own_events_and_handlers(rowcast):
    ledger = Harness("ledger")
    Entry.objects.create(amount=3)
    run("rowcast", "--database", "ledger", "drain")
    assert ledger_events.seen == [3]
    assert ledger.one("entry.created").data["amount"] == 3
    assert rowcast.events() == []
    assert "ledger.note" in run("rowcast", "--database", "ledger", "handlers", "list")
    assert "ledger.note" not in run("rowcast", "handlers", "list")
    with pytest.raises(CommandError, match="needs PostgreSQL"):
        run("rowcast", "--database", "cache", "doctor")
    with pytest.raises(CommandError, match="No such command"):
        run("rowcast", "nothing")


@pytest.mark.django_db
def test_a_harness_inside_a_transaction_names_the_cure():
    with pytest.raises(Conflict, match="TransactionTestCase"):
        Harness()


def test_migrate_follows_the_code_and_a_check_names_drift(rowcast):
    assert drift() == []
    assert "Rowcast" not in run("migrate")
    sql("select rowcast.track('market_tag')")
    orders = next(each for each in declarations.tracked_models if each.model is Order)
    with declaring([replace(orders, lists={"exclude": ("card", "total")})], rules={}):
        report = "\n".join(drift())
        assert "market.Order: (rowcast.W004)" in report
        assert "['cardRef'] in the database and ['cardRef', 'amount'] in the code" in report
        assert "public.market_line" in report
        assert "alias order.paid" in report
        run("migrate")
        assert drift() == []
        assert sql("select resource from rowcast.tracked_tables") == [("order",), ("market_tag",)]
        assert sql("select type from rowcast.aliases union select type from rowcast.exposures") == []
    sql("select rowcast.untrack('market_tag')")
    assert "Rowcast: Tracking market.Line... OK" in run("migrate")
    sql("alter table market_order disable trigger user")
    assert "its trigger is missing or disabled" in drift()[0]
    run("migrate")
    assert drift() == []


def test_migrating_back_and_forth_keeps_recording_and_never_shows_a_hidden_column(rowcast):
    """The second migration adds the hidden column, and fills it before `track` can name it."""
    run("migrate", "market", "zero")
    assert sql("select 1 from rowcast.tracked_tables") == []
    run("migrate", "market", "0001")
    assert "columns that the database doesn't have yet" in "".join(drift())
    earlier = [
        replace(each, lists={}) if each.model is Order else each for each in declarations.tracked_models
    ]
    with declaring(earlier):
        run("migrate", "market", "0001")
    sql("""insert into market_order ("Shop Id", status, amount) values ('acme', 'new', 1)""")
    run("migrate")
    assert drift() == []
    run("migrate", "market", "0001")
    sql("update market_order set amount = 2")
    run("migrate")
    Order.objects.update(total=3, card="tok_4")
    assert [event.data["amount"] for event in rowcast.events("order.*")] == [1, 1, 2, 3]
    assert "cardRef" not in repr(rowcast.events())
    assert sql("select include, exclude from rowcast.tracked_tables where resource = 'order'") == [
        (None, ["cardRef"])
    ]


COPY_CARD = """update market_order set spare = "cardRef", amount = 1"""
ADD_SPARE = migrations.AddField("order", "spare", models.TextField(null=True))


@pytest.mark.parametrize(
    ("operations", "hidden"),
    [
        ([ADD_SPARE, migrations.RunSQL(COPY_CARD)], ("card",)),
        ([migrations.RunSQL(f"alter table market_order add spare text; {COPY_CARD}")], ("card",)),
        (
            [migrations.RunSQL("""update market_order set status = "cardRef", amount = 1""")],
            ("card", "status"),
        ),
    ],
    ids=["a passing field", "a passing column", "a column that the same release hides"],
)
def test_a_migration_that_copies_a_secret_records_no_copy(rowcast, operations, hidden):
    migration = migrations.Migration("0003_copy", "market")
    migration.operations = operations
    Order.objects.create()
    edited = [
        replace(each, lists={"exclude": hidden}) if each.model is Order else each
        for each in declarations.tracked_models
    ]
    try:
        with declaring(edited):
            emit_pre_migrate_signal(0, False, "default", plan=[(migration, False)])
            with connection.schema_editor() as editor:
                migration.apply(ProjectState.from_apps(apps), editor)
            run("migrate")
            sql("update market_order set amount = 2")
    finally:
        sql("alter table market_order drop column if exists spare")
        run("migrate")
    updates = rowcast.events("order.updated")
    assert [event.data["amount"] for event in updates] == [1, 2]
    assert "tok_" not in repr(updates)


def test_a_table_that_awaits_its_rename_stays_tracked(rowcast, monkeypatch):
    monkeypatch.setattr(Line._meta, "db_table", "market_item")
    run("migrate")
    sql("""with o as (insert into market_order values (70, 'acme', 'new', 1, '') returning id)
           insert into market_line (order_id) select id from o""")
    assert rowcast.one("line.created").store_id == "acme"
    (precaution,) = Comparison("default").precautions([])
    assert precaution.calls[0][2]["include"] == ["id", "order_id"]
    sql("alter table market_line rename to market_item")
    run("migrate")
    assert drift() == []
    monkeypatch.undo()
    sql("alter table market_item rename to market_line")
    run("migrate")
    assert drift() == []


def test_a_secret_stays_hidden_after_its_field_has_gone(rowcast):
    sql("alter table market_order add column old_pin text default 'tok_5'")
    sql("select rowcast.track('market_order', 'order', exclude => '{old_pin}', store_column => 'Shop Id')")
    run("migrate")
    Order.objects.create()
    assert "tok_" not in repr(rowcast.one("order.created"))
    sql("alter table market_order drop column old_pin")
    run("migrate")


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: track(Order, exclude=["crad"]), "exclude names 'crad', but Order has only: id, shop"),
        (lambda: track(Order, exclude=["tags"]), "track(Order.tags.through)"),
        (lambda: track("market.Nothing"), "No installed app has such a model"),
        (lambda: track(Order.tags), "pass its `through`"),
        (lambda: track(Line, store="order__shop"), "add track(Order, store='shop')"),
        (lambda: track(Line, store="id__shop"), "not a foreign key"),
        (lambda: track(Order, using="cache"), "not a PostgreSQL entry"),
        (lambda: [track(Order), track(Order, strict=True)], "tracked twice"),
        (lambda: [track(Place), track(Cafe, exclude=["door_code"])], "in track(Place) too"),
        (lambda: [track(Place), track(Cafe, redact=["door_code"])], "in track(Place) too"),
    ],
)
def test_a_mistaken_declaration_is_an_error_of_the_checks(declare, message):
    with declaring([]):
        declare()
        (error,) = checks.run_checks()
    assert error.id == "rowcast.E002"
    assert message in error.msg


def test_mistaken_settings_are_named(settings):
    settings.ROWCAST_POOL_SIZE = 0
    settings.ROWCAST_BRNAD = "Acme"
    assert sorted(message.id for message in checks.run_checks()) == ["rowcast.E001", "rowcast.W001"]
