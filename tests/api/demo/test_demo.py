import re
import signal
import socket

import httpx
import pytest

from rowcast.api.cli.commands import demo as demo_command
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings
from tests.support.waiting import wait_for


@pytest.fixture
def settings():
    return Settings()


def test_the_demo_runs_once_and_then_again_with_something_in_every_view(cli):
    printed = cli("demo", "--once", "--port", "0").stdout
    orders, verified = map(int, re.search(r"(\d+) orders .* verified (\d+)", printed).groups())
    assert verified > orders > 10
    assert "heard of 6 paid orders" in printed

    demo = cli.start("demo", "--port", "0")
    demo.wait_for_output("The shop is open")
    url = demo.wait_for_output(r"Dashboard +(http://127.0.0.1:\d+)/#/login\?code=\S+")[1]
    token = demo.wait_for_output(r"Token +(\S+)")[1]
    with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False) as api:

        def states():
            return {each["name"]: each for each in api.get("/api/subscriptions").json()["subscriptions"]}

        assert states()["Warehouse"]["failureCount"] == 0
        assert "410" in wait_for(lambda: states()["Old CRM (gone)"]["disabledReason"])
        assert wait_for(lambda: states()["Loyalty points (dead)"]["lastStatus"]) == 500
        assert wait_for(lambda: api.get("/api/events/echo").json()["echoes"])[0]["signatureValid"]
        assert wait_for(lambda: api.get("/api/deliveries?status=failed").json()["deliveries"])
        refunded = wait_for(lambda: api.get("/api/events?type=order.refunded").json()["events"])
        assert refunded[0]["actor"].startswith("flow:")
        assert api.get("/api/events?storeId=staging&type=storefront.published").json()["events"]
        assert len(api.get("/api/flows").json()["flows"]) == 3
        assert wait_for(lambda: api.get("/api/deliveries?status=pending").json()["deliveries"])
        newest = api.get("/api/events?type=order.created").json()["events"][0]
        assert "card_token" not in newest["data"]

    numbers = []
    for merchant in ("harbor", "meadow"):
        link = demo.wait_for_output(rf"Portal +{url}/portal#token=(\S+) +\({merchant}\)")[1]
        with httpx.Client(base_url=url, headers={"Authorization": f"Bearer {link}"}, trust_env=False) as api:
            assert wait_for(lambda: api.get("/api/deliveries?status=delivered").json()["deliveries"])
            events = wait_for(lambda: api.get("/api/events?public=true&type=order.paid").json()["events"])
            for order in (event["data"] for event in events):
                assert set(order) == {"number", "status", "total", "placed_on", "lines"}
                assert sum(line["price"] * line["quantity"] for line in order["lines"]) == pytest.approx(
                    order["total"]
                )
                numbers.append(order["number"])
            assert wait_for(lambda: api.get("/api/events?public=true&type=order_line.added").json()["events"])
    assert len(set(numbers)) == len(numbers)

    assert "already running" in cli("demo", "--once", "--port", "0", status=1).stderr
    assert demo.stop(signal.SIGINT) == 0
    assert "Traceback" not in demo.output
    assert not (cli.folder / ".rowcast/postgres/data/postmaster.pid").exists()


def test_a_busy_port_is_avoided_unless_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(demo_command, "DEFAULT_PORT", port)
        with demo_command.choose_port(None) as listener:
            assert listener.getsockname()[1] != port
        with pytest.raises(Unavailable, match="is in use"):
            demo_command.choose_port(port)
