"""The two fields by which subscriptions, flows and readers select events, as schemas describe them."""

from typing import Annotated, Any

from msgspec import Meta

Topics = Annotated[list[str], Meta(description="1 to 20 patterns.", examples=[["order.*"]])]
Filter = Annotated[
    str | dict[str, Any],
    Meta(description="An expression or an object filter.", examples=["data.total > 100"]),
]
