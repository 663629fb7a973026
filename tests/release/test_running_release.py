"""A process of release 1.0 that runs on through `rowcast migrate` matches and sends nothing afterwards."""

import subprocess
import sys
import threading

import pytest
from msgspec.structs import replace

from tests.release.installation import step_of
from tests.release.releases import Release
from tests.support.waiting import wait_for

OLD_CLIENT = """
import sys
from rowcast.api import Client, Unavailable

with Client(sys.argv[1], sys.argv[2]) as client:
    print(sorted(each.name for each in client.subscriptions()))
    deliveries = [client.delivery(each.id) for each in client.deliveries()]
    print(len(deliveries), len(list(client.events("order.*"))))
    try:
        client.flows()
    except Unavailable as error:
        print(error)
"""


@pytest.fixture
def database_url(make_database):
    return make_database()


@pytest.fixture
def settings(settings):
    return replace(settings, retry_schedule=(3600,) * 5)


@pytest.mark.timeout(300)
def test_its_work_waits_and_goes_on_with_the_new_worker(
    install_release, cli, db, receiver, make_receiver, make_worker, make_server, settings
):
    shop = install_release(Release("1.0.0"))
    shop.install()
    may_answer = threading.Event()
    slow = make_receiver(lambda request: may_answer.wait(200) and 200)
    shop.subscribe("slow", {"url": slow.url}, maxConcurrency=1, timeoutMs=60_000)
    shop.subscribe("retrying")
    shop.add_flow("flow", {"type": "webhook", "url": shop.target("flow")})
    shop.refusals = {"retrying": 400, "flow": 400}
    shop.write(1, order=1)
    shop.write(2, order=2)
    slow.wait_for(1)
    wait_for(lambda: shop.column("select count(*) from rowcast.deliveries where attempt = 1") == [4])

    cli("migrate")
    shop.server.wait_for_output("A job failed")
    may_answer.set()
    shop.refusals = {}
    shop.write(3, order=3)
    db.execute("update rowcast.pending_deliveries set next_attempt_at = now()")
    assert shop.request("POST", f"/api/subscriptions/{shop.ids['retrying']}/test").status_code >= 500
    let_the_old_worker_try(shop)
    assert (len(slow.requests), len(receiver.requests)) == (1, 4)
    assert shop.column("select (data ->> 'step')::int from rowcast.events where type like 'order.%'") == [
        1,
        2,
    ]
    assert shop.column("select id from rowcast.events where type = 'test.ping'") == []
    assert shop.server.process.poll() is None

    # The old process is still there, as in a restart of one machine at a time.
    make_worker()
    wait_for(lambda: shop.column("select status from rowcast.deliveries") == ["delivered"] * 9)
    assert sorted(shop.steps_at("retrying")) == sorted(shop.steps_at("flow")) == [1, 2, 3]
    # The attempt that was in flight couldn't be recorded, so it is repeated under its id.
    assert sorted(map(step_of, slow.requests)) == [1, 1, 2, 3]
    assert len({request.headers["webhook-id"] for request in slow.requests}) == 3
    check_it_keeps_out_of_the_portal(shop, cli)
    assert shop.server.stop() == 0

    check_the_old_client(shop, make_server(settings))


def let_the_old_worker_try(shop):
    """Queues its kinds of job, and waits until it has run them and has twice looked for due deliveries."""
    queue = """insert into rowcast.procrastinate_jobs (queue_name, task_name, args)
               select 'rowcast', 'rowcast.match', '{}'::jsonb
               union all
               select 'rowcast', 'rowcast.deliver', jsonb_build_object('subscriber_id', id)
               from rowcast.subscribers
               returning id"""
    with shop.db.transaction():
        shop.db.execute("set local search_path = rowcast")
        jobs = shop.column(queue)
    unfinished = "select id from rowcast.procrastinate_jobs where status in ('todo', 'doing')"
    wait_for(lambda: not set(jobs) & set(shop.column(unfinished)))

    shop.db.execute("listen rowcast_due")
    rounds = 0
    for notice in shop.db.notifies(timeout=60):
        if (rounds := rounds + (shop.ids["retrying"] in notice.payload)) == 2:
            break
    assert rounds == 2
    shop.db.execute("unlisten rowcast_due")


def check_it_keeps_out_of_the_portal(shop, cli):
    """It knows neither a portal token's limits nor a public subscription's."""
    own_token = shop.token
    shop.token = cli("portal-link", "--store", "acme").stdout.strip().partition("#token=")[2]
    assert shop.request("GET", "/api/me").status_code == 401
    shop.token = own_token

    url = shop.target("public")
    subscribe = "select id from rowcast.subscribe('public', '{*}', %s, store => 'acme', public => true)"
    ((id,),) = shop.db.execute(subscribe, [url])
    for answer in (
        shop.request("PATCH", f"/api/subscriptions/{id}", {"format": "changes"}),
        shop.request("PUT", "/api/webhooks", {"url": url, "events": ["order.*"]}),
    ):
        assert (answer.status_code, answer.json()["field"]) == (400, "public")
    shop.call("DELETE", f"/api/subscriptions/{id}")


def check_the_old_client(shop, server):
    """It reads all but flows, as it refuses an action with a field that it doesn't know."""
    command = [sys.executable, "-c", OLD_CLIENT, server.url, shop.token]
    printed = subprocess.check_output(command, env=shop.cli.environment, cwd=shop.cli.folder, text=True)
    assert printed.splitlines() == [
        "['retrying', 'slow']",
        "9 3",
        "The answer is not one of Rowcast's. Check the client's URL.",
    ]
