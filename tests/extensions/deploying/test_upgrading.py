"""The steps of docs/upgrading.md, from release 1.0, while an application writes."""

from collections import defaultdict

import pytest

from rowcast.adapters.postgres.migrator import migration_script
from rowcast.api import verify
from tests.release.conftest import install_release  # noqa: F401
from tests.release.installation import HIDDEN, step_of
from tests.release.releases import Release
from tests.release.traffic import Traffic
from tests.support.waiting import wait_for

TRANSACTIONS_IN_A_PHASE = 200
REHEARSALS = 3


@pytest.fixture
def database_url(make_database):
    return make_database()


@pytest.mark.timeout(300)
def test_no_write_fails_and_each_is_delivered_in_order(install_release, cli, database_url):  # noqa: F811
    shop = install_release(Release("1.0.0"))
    shop.install()
    shop.subscribe("plain")
    shop.subscribe("ordered", ordered=True)

    with Traffic(database_url) as traffic:
        traffic.wait_for_more(TRANSACTIONS_IN_A_PHASE)
        wait_for(lambda: shop.steps_at("plain") and shop.steps_at("ordered"))
        # One migration may slip between the writers' locks by luck, so there are rehearsals.
        for _ in range(REHEARSALS):
            with shop.db.transaction(force_rollback=True):
                shop.db.execute(migration_script().encode())
            traffic.wait_for_more(50)
        cli("migrate")
        traffic.wait_for_more(TRANSACTIONS_IN_A_PHASE)
        assert shop.request("GET", "/readyz").status_code == 503
        cli.start("serve", "--port", "0").wait_for_output("Serving on")
        traffic.wait_for_more(TRANSACTIONS_IN_A_PHASE)
        assert shop.server.stop() == 0
        traffic.wait_for_more(TRANSACTIONS_IN_A_PHASE)

    assert (traffic.failures, traffic.warnings) == ([], [])
    steps = sorted(traffic.seconds)
    for name in "plain", "ordered":
        wait_for(lambda name=name: sorted(set(shop.steps_at(name))) == steps, 120)
        check_requests(shop, name, steps)
    check_order(shop.requests_to("ordered"))
    assert shop.column("select count(*) from rowcast.events where type ~ '^order.(cre|upd)'") == [len(steps)]


def check_requests(shop, name, steps):
    """A request that was in flight may be repeated, but only under its id."""
    requests = shop.requests_to(name)
    assert len({request.headers["webhook-id"] for request in requests}) == len(steps)
    for request in requests:
        verify(request.body, request.headers, shop.secrets[name])
        assert HIDDEN.encode() not in request.body


def check_order(requests):
    steps_of_order = defaultdict(list)
    for request in requests:
        steps_of_order[request.json()["subject"]].append(step_of(request))
    for steps in steps_of_order.values():
        assert steps == sorted(steps)
