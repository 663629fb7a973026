"""Makes a portal link from a view, with Django's database credentials in place of a token."""

from typing import TYPE_CHECKING
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS

from rowcast.api.django.configuration import rowcast_settings
from rowcast.core.errors import InvalidInput

if TYPE_CHECKING:
    from rowcast.api.operations.access.link_shapes import PortalLink


def portal_link(
    store: object,
    *,
    actor: str | None = None,
    expires_in: int = 3600,
    read_only: bool = False,
    using: str = DEFAULT_DB_ALIAS,
) -> "PortalLink":
    """A link with which a customer manages the store's webhooks. It is saved on a connection of its own."""
    from rowcast.adapters.event_loop import run_in_thread
    from rowcast.api.operations.access.portal_links import NewPortalLink, create_portal_link
    from rowcast.api.operations.base.context import local_operator, open_runtime

    # An unset foreign key must not give a link to a store named "None".
    if not isinstance(store, str | int | UUID) or store == "":
        raise InvalidInput(f"Pass the store's id, such as shop.pk, not {store!r}.", field="store")
    settings = rowcast_settings(using)

    async def create() -> "PortalLink":
        async with open_runtime(settings) as runtime:
            context = await local_operator(runtime, str(store), create=True, actor="system:django")
            new = NewPortalLink(actor=actor, expires_in=expires_in, read_only=read_only)
            return await create_portal_link(context, new)

    return run_in_thread(create())
