"""Links that open the portal for one store."""

from typing import Annotated

from msgspec import Meta

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.access.link_shapes import PortalLink
from rowcast.api.operations.access.tokens import new_token, replace_earlier_token
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey
from rowcast.api.operations.base.inputs import Input
from rowcast.core.errors import Conflict

QUERIES = load_queries("tokens")
HOUR = 3600
WEEK = 7 * 24 * HOUR


class NewPortalLink(Input):
    actor: (
        Annotated[str, Meta(min_length=1, max_length=200, description="Whom edits are attributed to.")] | None
    ) = None
    expires_in: Annotated[int, Meta(ge=1, le=WEEK, description="Seconds.")] = HOUR
    read_only: Annotated[bool, Meta(description="Changes nothing, and sees no secret or header value.")] = (
        False
    )


@operation("settings:write", "events:read")
async def create_portal_link(
    context: Context, new: NewPortalLink, *, idempotency_key: IdempotencyKey | None = None
) -> PortalLink:
    """Create a link with which a customer manages the store's public subscriptions.

    An operator's link makes the store if it is new. `DELETE /api/tokens/{id}` revokes the link.
    """
    settings = context.runtime.settings
    base_url = settings.portal_url or settings.public_url
    if base_url is None:
        raise Conflict("A link needs the portal's address. Set ROWCAST_PUBLIC_URL or ROWCAST_PORTAL_URL.")
    token, row = new_token("portal link", context.store_id, ["portal"])
    row |= {"actor": new.actor, "expires_in": new.expires_in, "read_only": new.read_only}
    async with context.transaction() as connection:
        await connection.execute(load_queries("context")["ensure_store"], row)
        await connection.execute(QUERIES["delete_expired"])
        await replace_earlier_token(context, connection, idempotency_key, row["id"])
        expires_at = await fetch_value(connection, QUERIES["insert_link"], row)
    # Browsers don't send a fragment, so the token reaches no access log and no Referer header.
    return PortalLink(row["id"], f"{base_url.rstrip('/')}/portal#token={token}", token, expires_at)
