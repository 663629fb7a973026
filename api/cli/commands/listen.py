"""Receive webhooks on this machine, verify them and print them."""

from contextlib import suppress

import click
import uvicorn

from rowcast.adapters.environment import read_secret
from rowcast.api.cli.output import remark
from rowcast.api.cli.ports import address_options, bind, url_of
from rowcast.api.cli.receiver import create_receiver
from rowcast.api.cli.stopping import interrupt_on_signals
from rowcast.core.webhooks.signing import signing_key


@click.command()
@address_options(default_port=8401)
@click.option("--secret", envvar="ROWCAST_SECRET", help="The subscription's secret. Default: ROWCAST_SECRET.")
@click.option("--json", "as_json", is_flag=True, help="Print each body as a line of JSON.")
def command(host: str, port: int, secret: str | None, as_json: bool) -> None:
    """Receive webhooks on this machine, verify them and print them.

    Point a subscription at the URL that it prints, with any path, and run the server and workers with
    ROWCAST_ALLOW_TARGETS=127.0.0.1. A bad signature is answered with 401. It needs no database.
    """
    if secret is None:
        secret = read_secret("ROWCAST_SECRET") or None
    if secret is not None:
        secret = secret.strip()
        signing_key(secret)
    config = uvicorn.Config(create_receiver(secret, as_json=as_json), log_config=None, access_log=False)
    # uvicorn raises a signal again once it has shut down. Being told to stop is this command's normal end.
    interrupt_on_signals()
    with bind(host, port) as listener, suppress(KeyboardInterrupt):
        remark(f"Listening on {url_of(listener)}")
        if not secret:
            remark("Signatures are not checked. Pass --secret to check them.", "yellow")
        uvicorn.Server(config).run([listener])
