"""`[[stores]]`: the body of POST /api/stores."""

from typing import Any

from msgspec import structs

from rowcast.api.operations.access.stores import (
    NewStore,
    StoreChanges,
    StoreQuery,
    create_store,
    list_stores,
    update_store,
)
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.operator.apply.section import Section, State


class StoreSection(Section):
    name = "stores"
    noun = "store"
    key = "id"
    prunable = False

    async def existing(self, context: Context) -> list[State]:
        return [structs.asdict(store) for store in (await list_stores(context, StoreQuery())).stores]

    async def wanted(self, context: Context, fields: dict[str, Any]) -> State:
        store = parse(NewStore, fields)
        return {name: value for name, value in structs.asdict(store).items() if name in fields}

    async def save(self, context: Context, wanted: State, existing: State | None) -> None:
        if existing is None:
            await create_store(context, NewStore(**wanted))
        else:
            changes = {name: value for name, value in wanted.items() if name != "id"}
            await update_store(context, wanted["id"], StoreChanges(**changes))
