"""Starts and stops everything that the demo is made of."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from importlib.resources import files

from msgspec.structs import replace

from rowcast.adapters.postgres.database import connect, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.demo.mail_sink import MailSink
from rowcast.api.demo.receiver import Receiver
from rowcast.api.operations.access import tokens
from rowcast.api.operations.access.portal_links import NewPortalLink, create_portal_link
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.operator.apply.applying import apply
from rowcast.api.operations.subscriptions import named_secrets
from rowcast.api.rest import create_app
from rowcast.api.rest.server import serving
from rowcast.core.errors import Conflict
from rowcast.core.settings import Settings

FILES = files("rowcast.api.demo")
QUERIES = load_queries("demo")
LOOPBACK = "127.0.0.1"
TOKEN_NAME = "rowcast demo"
PORTAL_LINK_SECONDS = 86_400
# Short enough to watch.
RETRY_SCHEDULE = (3, 10, 30, 60, 120)


@dataclass(frozen=True)
class Demo:
    runtime: Runtime
    url: str
    token: str
    receiver: Receiver
    mail: MailSink


@asynccontextmanager
async def open_demo(settings: Settings, listener: socket.socket) -> AsyncIterator[Demo]:
    """The shop, installed or brought up to date, with the API on `listener`. It starts no worker."""
    receiver, mail = Receiver(), MailSink()
    async with AsyncExitStack() as stack:
        connection = await stack.enter_async_context(await connect(settings.database_url))
        if not await fetch_value(connection, QUERIES["claim_demo"]):
            raise Conflict("A demo is already running in this folder. Stop it, or start this one in another.")
        await connection.execute(QUERIES["upgrade_shop"])
        await connection.execute((FILES / "shop" / "schema.sql").read_bytes())

        inbox = stack.enter_context(socket.create_server((LOOPBACK, 0)))
        await stack.enter_async_context(serving(receiver.create_app(), inbox))
        mail_server = await stack.enter_async_context(
            await asyncio.start_server(mail.handle_connection, LOOPBACK, 0)
        )
        url = _url_of(listener)
        settings = replace(
            settings,
            public_url=url,
            portal_url=None,
            allow_targets=(*settings.allow_targets, LOOPBACK),
            portal_allow_targets=(*settings.portal_allow_targets, LOOPBACK),
            outbound_proxy=None,
            retry_schedule=RETRY_SCHEDULE,
            smtp_url=f"smtp://{LOOPBACK}:{mail_server.sockets[0].getsockname()[1]}",
            email_from="shop@example.com",
        )
        app = create_app(settings)
        await stack.enter_async_context(serving(app, listener))
        variables = {"ROWCAST": url, "RECEIVER": _url_of(inbox), "SECRET": receiver.secret}
        token = await _configure(app.state.runtime, variables)
        yield Demo(app.state.runtime, url, token, receiver, mail)


async def _configure(runtime: Runtime, variables: dict[str, str]) -> str:
    """Gives a new operator token, in place of the last run's."""
    context = await local_operator(runtime, actor="system:demo")
    await named_secrets.put_secret(context, "SEARCH_KEY", named_secrets.SecretValue("demo"))
    for file in (FILES / "shop" / "rowcast.toml", FILES / "endpoints.toml"):
        await apply(context, file.read_bytes(), variables, prune=False, dry_run=False)
    for token in (await tokens.list_tokens(context, tokens.TokenQuery())).tokens:
        if token.name == TOKEN_NAME and not token.revoked_at:
            await tokens.revoke_token(context, token.id)
    return (await tokens.create_token(context, tokens.NewToken(name=TOKEN_NAME, operator=True))).token


async def portal_link(demo: Demo, merchant: str) -> str:
    context = await local_operator(demo.runtime, merchant, actor="system:demo")
    return (await create_portal_link(context, NewPortalLink(expires_in=PORTAL_LINK_SECONDS))).url


def _url_of(listener: socket.socket) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"
