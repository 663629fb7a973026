import asyncio
import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import httpx
import psycopg
import pytest
from django.contrib.admin import site
from django.contrib.auth.models import Permission, User
from django.core.asgi import get_asgi_application
from django.db import connection, connections, transaction
from django.test import Client
from market.models import Cafe, Order

from rowcast.api import emit
from rowcast.api.django import RowcastMiddleware, acting_as
from rowcast.api.django.history import _as_json

pytestmark = pytest.mark.django_db(transaction=True, databases=["default", "pooled", "bound"])


def logged_in(name, **fields):
    client = Client()
    client.force_login(user := User.objects.create(username=name, **fields))
    return client, user


@pytest.fixture(autouse=True)
def closed_mirrors():
    yield
    connections.close_all()


@pytest.mark.parametrize("atomic", [False, True])
def test_each_write_has_its_request_and_none_leaks(rowcast, monkeypatch, atomic):
    client, user = logged_in("first")
    for using in ("default", "pooled", "bound"):
        monkeypatch.setitem(connections[using].settings_dict, "ATOMIC_REQUESTS", atomic)
        assert client.get(f"/write/{using}/tok_9/", headers={"X-Request-ID": "r-1"}).content == b"1"
        Client().get(f"/write/{using}/tok_9/", headers={"X-Request-ID": "<b>"})
        Order.objects.using(using).create().delete()
        seen = [(event.actor, event.context) for event in rowcast.drain()]
        route, (nobody, context) = "write/<using>/<token>/", seen[5]
        assert nobody.startswith("db:")
        assert re.fullmatch("[0-9a-f]{32}", context["requestId"])
        assert seen == [
            *[(f"user:{user.pk}", {"requestId": "r-1", "route": route})] * 5,
            *[(nobody, {"requestId": context["requestId"], "route": route})] * 5,
            *[(nobody, None)] * 2,
        ]
    with pytest.raises(ZeroDivisionError):
        client.get("/fail/")
    assert len(rowcast.drain()) == Order.objects.count() == (0 if atomic else 1)


def test_concurrent_requests_under_asgi_and_behind_a_pooler_keep_their_own_users(rowcast):
    sessions = {user.pk: client.cookies["sessionid"].value for client, user in map(logged_in, "abcd")}

    async def send_all():
        transport = httpx.ASGITransport(get_asgi_application())
        async with httpx.AsyncClient(transport=transport, base_url="http://testserver") as http:
            requests = [
                http.get(f"/async/pooled/user:{pk}/", headers={"Cookie": f"sessionid={session}"})
                for pk, session in sessions.items()
            ]
            answers = await asyncio.gather(*requests, http.get("/async/pooled/db/"))
        assert {answer.status_code for answer in answers} == {200}

    asyncio.run(send_all())
    events = rowcast.events()
    assert len(events) == 10
    assert all(re.sub("^db:.*", "db", event.actor) == event.data["status"] for event in events)
    assert len({event.context["requestId"] for event in events}) == 5


def test_logins_named_actors_streams_and_statements_that_refuse_a_transaction(rowcast):
    client, user = logged_in("first")
    assert b"".join(Client().get("/awkward/").streaming_content) == b"streamed"
    actors = {event.data["status"]: event.actor for event in rowcast.drain()}
    assert actors.pop("anonymous").startswith("db:")
    assert actors == {"logged in": f"user:{user.pk}", "named": "robot:1", "streamed": f"user:{user.pk}"}
    assert "Vary" not in client.get("/read/").headers

    with transaction.atomic():
        with acting_as("job:nightly", context={"run": 1}):
            Order.objects.create()
        Order.objects.create()
    inside, outside = rowcast.drain()
    assert (inside.actor, inside.context) == ("job:nightly", {"run": 1})
    assert (outside.actor, outside.context) == (f"db:{connection.connection.info.user}", None)


def test_a_block_keeps_what_it_leaves_out_and_ends_even_after_a_savepoints_rollback(rowcast):
    with transaction.atomic():
        with acting_as("user:1", "One", context={"requestId": "r-1"}, store="beta"):
            emit(connection, "step.outer")
            with acting_as(None, context={"reason": "typo"}):
                emit(connection, "step.explained")
            with acting_as("robot:1"):
                emit(connection, "step.renamed")
            emit(connection, "step.outer")
            with suppress(ZeroDivisionError), transaction.atomic(), acting_as("robot:2"):
                emit(connection, "step.undone")
                raise ZeroDivisionError
        connection.connection.execute("select rowcast.emit('step.after', store => 'beta')")
    *inside, after = rowcast.drain()
    assert (after.actor[:3], after.context) == ("db:", None)
    assert [(event.actor, event.context, event.store_id) for event in inside] == [
        ("user:1", {"requestId": "r-1"}, "beta"),
        ("user:1", {"requestId": "r-1", "reason": "typo"}, "beta"),
        ("robot:1", {"requestId": "r-1"}, "beta"),
        ("user:1", {"requestId": "r-1"}, "beta"),
    ]


@pytest.mark.parametrize("is_debugging", [False, True])
def test_copy_and_callproc_have_the_actor_too(rowcast, monkeypatch, is_debugging):
    monkeypatch.setattr(connections["default"], "force_debug_cursor", is_debugging)

    def write(total):
        with connection.cursor() as cursor:
            cursor.callproc("pay")
            assert cursor.fetchone() == (1,)
            with cursor.copy('copy market_order ("Shop Id", status, amount, "cardRef") from stdin') as copy:
                copy.write_row(("acme", "new", total, ""))

    connection.cursor().execute(
        """create or replace function pay() returns int language sql as
           $$ insert into market_order values (default, 'acme', 'paid', 0, '') returning 1 $$"""
    )
    with acting_as("job:1"):
        write(1)
        with pytest.raises(psycopg.DataError):
            write("text")
    with acting_as("job:2"), transaction.atomic():
        write(2)
    write(3)
    actors = [re.sub("^db:.*", "db", event.actor) for event in rowcast.drain()]
    assert actors == ["job:1"] * 3 + ["job:2"] * 2 + ["db"] * 2


def test_a_context_that_a_client_made_too_long_costs_no_write(rowcast, monkeypatch, caplog):
    monkeypatch.setattr(RowcastMiddleware, "context", lambda _, request: {"agent": request.headers["Agent"]})
    client, user = logged_in("first")
    assert client.get("/async/default/long/", headers={"Agent": "x" * 3000}).status_code == 200
    assert [(event.actor, event.context) for event in rowcast.drain()] == [(f"user:{user.pk}", None)] * 2
    assert "2048 bytes" in caplog.text


def test_the_admins_history(rowcast):
    admin, _ = logged_in("admin", is_staff=True, is_superuser=True)
    clerk, user = logged_in("clerk", is_staff=True)
    with acting_as("user:9", "<i>Nine</i>", context={"reason": "typo"}):
        order = Order.objects.create(status="<script>")
        Order.objects.update(status="paid")
        rowcast.drain()
        Order.objects.update(shop="other")
    address = f"/admin/market/order/{order.pk}/history/"

    def verbs(client, address):
        return [entry.verb for entry in client.get(address).context["entries"]]

    assert verbs(admin, address) == ["created", "deleted", "updated"]
    rowcast.drain()
    page = admin.get(address)
    assert verbs(admin, address) == ["created", "deleted", "updated"]
    assert verbs(admin, f"{address}?before={page.context['older']}") == ["created"]
    for text in ("<del>&lt;script&gt;</del>", "<ins>paid</ins>", "&lt;i&gt;Nine", "reason: typo", "Total"):
        assert text in page.text
    assert "tok_" not in page.text

    assert clerk.get(address).status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_order"))
    assert clerk.get(address).status_code == 200
    order.delete()
    assert clerk.get(address).status_code == 302
    assert verbs(admin, address)[0] == "deleted"
    for missing in ("0", "text"):
        assert admin.get(f"/admin/market/order/{missing}/history/").status_code == 302

    cafe = Cafe.objects.create(name="Corner", seats=4)
    page = admin.get(f"/admin/market/cafe/{cafe.pk}/history/")
    assert len(page.context["entries"]) == 2
    assert "Corner" in page.text
    assert "Seats" not in page.text


def test_a_misspelt_history_exclude_is_an_error(client, monkeypatch):
    client.get("/read/")
    assert site.get_model_admin(Cafe).check() == []
    monkeypatch.setattr(site.get_model_admin(Cafe), "history_exclude", ("name", "seat"))
    (error,) = site.get_model_admin(Cafe).check()
    assert (error.id, error.msg[-9:]) == ("rowcast.E003", "['seat'].")


def test_the_history_spells_a_key_as_postgres_does():
    moments = [datetime.fromisoformat(f"2026-01-02T03:04:10{end}") for end in ("Z", ".102030+02:00", ".1001")]
    for value in (*moments, moments[1].date(), moments[1].time(), Decimal("1.50"), True, 7, 'caf\xe9 "\n'):
        with connection.cursor() as cursor:
            cursor.execute("select jsonb_build_array(%s)::text", [value])
            assert cursor.fetchone() == (f"[{_as_json(value)}]",)
