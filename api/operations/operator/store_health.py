"""Which stores are failing or behind."""

from typing import Annotated, Literal

from msgspec import Meta

from rowcast.adapters.postgres.database import fetch_documents
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.access.stores import Mode, StoreSearch
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Limit, Output
from rowcast.api.operations.log.overview import MOST_COUNTED
from rowcast.api.operations.operator.vitals import COUNTED_EXACTLY

QUERIES = load_queries("store_health")
BEHIND_SECONDS = 60

State = Literal["failing", "behind", "ok"]


class StoreHealthQuery(Input):
    search: StoreSearch | None = None
    state: State | None = None
    limit: Limit = 50


class StoreHealth(Output):
    id: str
    name: str
    mode: Mode
    state: State
    failing_subscribers: Annotated[int, Meta(description="Those whose last attempt failed.")]
    disabled_subscribers: Annotated[int, Meta(description="Those that Rowcast switched off.")]
    lookup_failing: Annotated[bool, Meta(description="A failing lookup holds its public events back.")]
    behind_seconds: Annotated[int, Meta(description="How long its oldest work has been due.")]
    dead_letters: Annotated[int, Meta(description="The unresolved ones, up to 1000.")]


class StoreCounts(Output):
    failing: int
    behind: int
    ok: int


class StoreHealthList(Output):
    stores: list[StoreHealth]
    counts: Annotated[StoreCounts, Meta(description="Of all the stores that fit `search`.")]


@operation("settings:read", operator=True)
async def list_store_health(context: Context, query: StoreHealthQuery) -> StoreHealthList:
    """List the stores with their health: the failing ones first, then those that are over a minute behind."""
    parameters = {
        "search": query.search or "",
        "state": query.state,
        "limit": query.limit,
        "behind_seconds": BEHIND_SECONDS,
        "inbox_rows": COUNTED_EXACTLY,
        "most": MOST_COUNTED,
    }
    async with context.connection() as connection, connection.transaction(force_rollback=True):
        await connection.execute(QUERIES["plan"])
        (health,) = await fetch_documents(connection, StoreHealthList, QUERIES["stores"], parameters)
    return health
