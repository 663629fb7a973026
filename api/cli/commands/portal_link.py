"""Make a link that opens the portal for one store."""

from dataclasses import replace

import click
from msgspec import structs

from rowcast.api.cli.output import remark, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.access.portal_links import HOUR, WEEK, NewPortalLink, create_portal_link
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.base.inputs import parse

# Where `rowcast serve` listens by default.
LOCAL_URL = "http://127.0.0.1:8400"


@click.command()
@click.option("--store", metavar="ID", help="The customer's store, made if missing. Default: default.")
@click.option("--actor", help="Whom edits are attributed to, such as user:42.")
@click.option(
    "--expires-in",
    type=click.IntRange(1, WEEK),
    default=HOUR,
    show_default=True,
    metavar="SECONDS",
    help="How long it works: a week at most.",
)
@click.option("--read-only", is_flag=True, help="Allow no change, and show no secret or header value.")
@with_runtime
async def command(
    runtime: Runtime, store: str | None, actor: str | None, expires_in: int, read_only: bool
) -> None:
    """Make a link that opens the portal for one store, and print it alone on standard output.

    It starts with ROWCAST_PORTAL_URL, or else ROWCAST_PUBLIC_URL, or else http://127.0.0.1:8400.
    """
    new = parse(NewPortalLink, {"actor": actor, "expiresIn": expires_in, "readOnly": read_only})
    settings = structs.replace(runtime.settings, public_url=runtime.settings.public_url or LOCAL_URL)
    context = await local_operator(replace(runtime, settings=settings), store, create=True)
    link = await create_portal_link(context, new)
    remark(
        f"It opens store {context.store_id} until {link.expires_at}. "
        f"`rowcast token revoke {link.id}` ends it sooner.",
        "dim",
    )
    say(link.url)
