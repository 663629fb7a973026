"""The Django shop, run as its README says, and used in a real browser."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import psycopg
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.cli import Background
from tests.support.django_projects import child_environment
from tests.support.programs import require_program
from tests.support.waiting import wait_for

SHOP = Path(__file__).parents[2] / "examples" / "django_shop"
SET_UP = """
from django.core.management import call_command
call_command("migrate")
call_command("makemigrations", "--check")
call_command("check", "--database", "default", "--fail-level", "WARNING")
from django.contrib.auth.models import User
from shop.models import *
shop = Shop.objects.create(name="Teas", owner=User.objects.create_superuser("seller", password="secret"))
customer = Customer.objects.create(shop=shop, name="Buyer")
Order.objects.create(shop=shop, customer=customer, total="48.50", card_token="tok_1")
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def manage(django_url, tmp_path):
    """Starts `manage.py` with these arguments."""
    started = []

    def start(*arguments, **variables):
        log = tmp_path / f"manage-{len(started)}.log"
        environment = child_environment(DATABASE_URL=django_url, PYTHONUNBUFFERED="1", **variables)
        with log.open("wb") as file:
            command = [sys.executable, "manage.py", *map(str, arguments)]
            process = subprocess.Popen(command, cwd=SHOP, env=environment, stdout=file, stderr=file)
        started.append(process)
        return Background(process, log)

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_the_shops_own_tests_pass(manage):
    tests = manage("test", "--no-input")
    assert tests.process.wait(100) == 0, tests.output
    assert "Ran 2 tests" in tests.output


def test_a_seller_adds_a_webhook_takes_a_payment_and_reads_its_history(manage, django_url, receiver):
    browser_path = require_program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    set_up = manage("shell", "--command", SET_UP)
    assert set_up.process.wait(100) == 0, set_up.output
    rowcast = manage("rowcast", "serve", "--port", 0)
    portal = rowcast.wait_for_output(r"Serving on (http://[\d.:]+)")[1]
    site = f"127.0.0.1:{free_port()}"
    manage("runserver", "--noreload", site, ROWCAST_PUBLIC_URL=portal).wait_for_output("Quit the server")
    rowcast.wait_for_output("Worker ready")

    with sync_playwright() as playwright, psycopg.connect(django_url, autocommit=True) as db:
        page = playwright.chromium.launch(executable_path=browser_path, args=["--disable-gpu"]).new_page()
        page.goto(f"http://{site}/admin/shop/shop/")
        page.get_by_label("Username").fill("seller")
        page.get_by_label("Password").fill("secret")
        page.keyboard.press("Enter")
        with page.expect_response(re.compile("/webhooks/$")) as redirect:
            page.get_by_role("link", name="Manage webhooks").click()
        expect(page.locator("body")).to_contain_text("Market", timeout=30_000)
        token = redirect.value.headers["location"].removeprefix(f"{portal}/portal#token=")
        httpx.post(
            f"{portal}/api/subscriptions",
            json={"name": "ERP", "topics": ["order.paid"], "target": {"url": receiver.url}},
            headers={"Authorization": f"Bearer {token}"},
            trust_env=False,
        ).raise_for_status()

        page.goto(f"http://{site}/admin/shop/order/1/change/")
        page.get_by_label("Status").select_option("paid")
        page.get_by_label("Note").fill("Leave it at the <b>back</b> door")
        page.get_by_role("button", name="Save and continue editing").click()
        page.get_by_role("link", name="History").click()
        change = page.locator("#change-history tbody tr").first
        expect(change.locator("ins")).to_have_text(["paid", "Leave it at the <b>back</b> door"])
        expect(change).to_contain_text("seller")
        expect(change).to_contain_text("route: admin/shop/order/<path:object_id>/change/")
        expect(change.locator("dl")).to_have_css("display", "grid")
        assert "tok_1" not in page.content()

        (request,) = receiver.wait_for(1)
        assert request.json()["data"]["object"] == {"id": 1, "status": "paid", "total": 48.5}
        wait_for(lambda: db.execute("select amount from shop_dailyrevenue").fetchall() == [(48.5,)])
        wait_for(lambda: db.execute("select points from shop_customer").fetchall() == [(48,)])
        page.goto(f"http://{site}/admin/shop/customer/1/history/")
        expect(page.locator("#change-history tbody tr").first).to_contain_text("shop.update_points")
    assert rowcast.stop() == 0
