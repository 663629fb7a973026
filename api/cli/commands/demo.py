"""Run a small shop with its dashboard, on a private Postgres."""

import asyncio
import logging
import shutil
import socket
import sys
import time
from contextlib import closing

import click

from rowcast.adapters import event_loop
from rowcast.adapters.apps.extension import AppExtension
from rowcast.adapters.jobs.worker import run_worker
from rowcast.api.cli.database import open_settings
from rowcast.api.cli.output import remark, say
from rowcast.api.cli.ports import bind
from rowcast.api.cli.stopping import stop_on_signals
from rowcast.api.demo.running import LOOPBACK, Demo, open_demo, portal_link
from rowcast.api.demo.shop.app import app
from rowcast.api.demo.traffic import MERCHANTS, Traffic
from rowcast.api.operations.access.logins import login_link
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

DEFAULT_PORT = 8400
OPENING_VISITS = 20
OPENING_VISITS_PER_MERCHANT = 4
TIMEOUT_SECONDS = 60


@click.command()
@click.option("--once", is_flag=True, help="Exit once the first orders' webhooks have been verified.")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="PORT", help=f"Default: {DEFAULT_PORT}, or any free one."
)
def command(once: bool, port: int | None) -> None:
    """Run a small shop with its dashboard, on a private Postgres.

    Customers order, pay and return things. The events go to a receiver that verifies each signature and
    plays healthy, flaky and dead endpoints. Two merchants get webhooks of their own, and a portal each.
    Everything stays on this machine, in .rowcast/, where other commands find it with --local. Delete that
    folder to start afresh.
    """
    with choose_port(port) as listener:
        remark("Starting a private Postgres in .rowcast/", "dim")
        with open_settings(None, local=True) as settings:
            # Some endpoints fail on purpose, and the dashboard is the place to see that.
            if settings.log_level == "info":
                logging.getLogger().setLevel(logging.ERROR)
            event_loop.run(_run(settings, listener, once))


def choose_port(port: int | None) -> socket.socket:
    try:
        return bind(LOOPBACK, DEFAULT_PORT if port is None else port)
    except Unavailable:
        if port is not None:
            raise
        return bind(LOOPBACK, 0)


async def _run(settings: Settings, listener: socket.socket, once: bool) -> None:
    with stop_on_signals() as stop, closing(AppExtension(app)) as extension:
        async with open_demo(settings, listener) as demo, asyncio.TaskGroup() as tasks:
            # Register the functions before the first order, as they get only events committed afterwards.
            await extension.save(demo.runtime.database)
            tasks.create_task(run_worker(demo.runtime.settings, stop, extension))
            play = tasks.create_task(_play(demo, once))
            play.add_done_callback(lambda _: stop.set())
            await stop.wait()
            if play.cancel() and once:
                raise Unavailable("Stopped before the deliveries were verified.")


async def _play(demo: Demo, once: bool) -> None:
    traffic = Traffic(demo.runtime.database)
    orders = {order for _ in range(OPENING_VISITS) if (order := await traffic.visit(pause=0))}
    sales = [await traffic.visit(0, merchant) for merchant in MERCHANTS * OPENING_VISITS_PER_MERCHANT]
    if once:
        await _confirm(demo, orders, sales=sum(order is not None for order in sales))
    else:
        await _invite(demo)
        await traffic.keep_going()


async def _confirm(demo: Demo, orders: set[int], sales: int) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    delivered, sold = demo.receiver.delivered_orders, demo.receiver.merchants_paid_orders
    while (missing := orders - delivered) or demo.mail.count < len(orders) or len(sold) < sales:
        if demo.receiver.forged:
            raise Unavailable("A delivery's signature did not verify.")
        if time.monotonic() > deadline:
            raise Unavailable(
                f"Of {len(orders)} orders, {len(missing)} had no webhook and {demo.mail.count} a mail. "
                f"Of the merchants' {sales}, {len(sold)} had a webhook. "
                "`rowcast doctor --local` may say why."
            )
        await asyncio.sleep(0.05)
    say(
        f"{len(orders)} orders went from basket to doorstep. The receiver verified {demo.receiver.verified} "
        f"signed deliveries, and a flow sent {demo.mail.count} thank-you mails. "
        f"The merchants' own endpoints heard of {len(sold)} paid orders.",
        "green",
    )


async def _invite(demo: Demo) -> None:
    say("")
    say(f"Dashboard  {await login_link(demo.runtime, demo.token, demo.url)}", "bold")
    say(f"Token      {demo.token}")
    for merchant in MERCHANTS:
        say(f"Portal     {await portal_link(demo, merchant)}  ({merchant})")
    say("")
    say("The dashboard's link logs you in once, and the token at any time.")
    say("A portal link shows what one of the shop's merchants sees. From this folder, also try:")
    say(f"  {_own_command()} tail --local")
    say(f"  curl -H 'Authorization: Bearer {demo.token}' '{demo.url}/api/events?limit=1'")
    say("")
    say("The shop is open. Ctrl-C closes it.")


def _own_command() -> str:
    """How to call this program, which under `make demo` is not on the PATH."""
    return "rowcast" if shutil.which("rowcast") else sys.argv[0]
