"""What creating a portal link gives. The Python client imports this, so it needs no database."""

from typing import Annotated

from msgspec import Meta

from rowcast.api.operations.base.inputs import Output, Timestamp


class PortalLink(Output):
    id: Annotated[str, Meta(description="The id of its token.")]
    url: str
    token: Annotated[str, Meta(description="Shown only this once. It also works as a bearer token.")]
    expires_at: Timestamp
