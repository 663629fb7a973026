"""Stores: the tenants that everything else belongs to."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from rowcast.adapters.postgres.database import fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.store_deletion import take_step
from rowcast.api.operations.base.context import Context, StoreId, check_store_id, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey, take_key
from rowcast.api.operations.base.inputs import Input, Limit, Output
from rowcast.core.errors import Conflict, NotFound
from rowcast.core.events.event import DEFAULT_STORE, Store

QUERIES = load_queries("stores")

Mode = Literal["live", "test"]
StoreName = Annotated[str, Meta(min_length=1, max_length=200)]
Source = Annotated[
    str,
    Meta(
        max_length=500,
        pattern=r"^[A-Za-z0-9._~:/?#@!$&'()*+,;=%-]+$",
        description="The `source` of this store's CloudEvents, a URI. By default `urn:rowcast:<id>`.",
    ),
]
StoreSearch = Annotated[str, Meta(max_length=200, description="Part of a store's id or name, in any case.")]


class StoreQuery(Input):
    search: StoreSearch | None = None
    limit: Limit | None = None


class NewStore(Input):
    id: StoreId
    name: StoreName | None = None
    source: Source | None = None
    mode: Mode = "live"


class StoreChanges(Input):
    name: StoreName | UnsetType = UNSET
    source: Source | UnsetType | None = UNSET
    mode: Mode | UnsetType = UNSET


class ShownStore(Store, frozen=True, omit_defaults=True):
    deleting: Annotated[bool, Meta(description="Present while the store is being deleted.")] = False


class StoreList(Output):
    stores: list[ShownStore]


@operation()
async def list_stores(context: Context, query: StoreQuery) -> StoreList:
    """List the stores that the caller reaches, by id. One whose id is `search` comes first."""
    return StoreList(await _read(context, context.caller.store_id, query))


@operation()
async def get_store(context: Context, store_id: str) -> ShownStore:
    """Get a store."""
    if context.caller.store_id in (None, store_id):
        for store in await _read(context, store_id, StoreQuery()):
            return store
    raise NotFound(f"There is no store {store_id!r}.")


@operation("settings:write", operator=True)
async def create_store(
    context: Context, new: NewStore, *, idempotency_key: IdempotencyKey | None = None
) -> ShownStore:
    """Create a store ahead of its first event."""
    check_store_id(new.id, "id")
    row = {"id": new.id, "name": new.name or new.id, "source": new.source, "mode": new.mode}
    async with context.transaction() as connection:
        is_repeat = await take_key(context, connection, idempotency_key, new.id)
        if not is_repeat and not await fetch_value(connection, QUERIES["insert"], row):
            raise Conflict(f"The store {new.id!r} already exists.", field="id")
    return await get_store(context, new.id)


@operation("settings:write")
async def update_store(context: Context, store_id: str, changes: StoreChanges) -> ShownStore:
    """Change a store's name, source or mode."""
    await get_store(context, store_id)
    row = {
        "id": store_id,
        "name": changes.name or None,
        "mode": changes.mode or None,
        "source": changes.source or None,
        "sets_source": changes.source is not UNSET,
    }
    async with context.connection() as connection:
        await connection.execute(QUERIES["update"], row)
    return await get_store(context, store_id)


@operation("settings:write", operator=True)
async def delete_store(context: Context, store_id: str) -> ShownStore:
    """Delete a store and all that it holds. Its tokens, subscriptions and flows end at once.

    A worker removes the rest. Until it has, the store shows `deleting`.
    """
    if store_id == DEFAULT_STORE:
        raise Conflict(f"The store {DEFAULT_STORE!r} always exists, and can't be deleted.")
    async with context.transaction() as connection:
        await connection.execute(load_queries("store_deletion")["begin"], {"store_id": store_id})
        return await get_store(context.bound_to(connection), store_id)


@operation("settings:write", operator=True)
async def finish_deleting_store(context: Context, store_id: str) -> None:
    """Does the worker's part of `delete_store`, and returns when the store has gone."""
    async with context.connection() as connection:
        while not await take_step(connection, store_id):
            pass


async def _read(context: Context, store_id: str | None, query: StoreQuery) -> list[ShownStore]:
    wanted = {"id": store_id, "search": query.search or "", "limit": query.limit}
    async with context.connection() as connection:
        return await fetch_all(connection, ShownStore, QUERIES["select"], wanted)
