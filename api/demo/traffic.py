"""Plays the shop's customers and staff."""

import asyncio
import itertools
import random
from typing import Any

from rowcast.adapters.postgres.database import Database
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.framework.writing import emit, set_actor

QUERIES = load_queries("demo")
SECONDS_BETWEEN_VISITS = 3
SECONDS_BETWEEN_STEPS = 4
# The shop sells under the default store, and each merchant under a store of its own.
SHOP, MERCHANTS = "default", ("harbor", "meadow")
REASONS = ("Arrived damaged", "Ordered twice", "Not as pictured")


class Traffic:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._visits = itertools.count(1)
        # Baskets lock products in any order, so two at once could deadlock.
        self._one_write = asyncio.Lock()

    async def keep_going(self) -> None:
        async with asyncio.TaskGroup() as visits:
            while True:
                visits.create_task(self.visit(SECONDS_BETWEEN_STEPS, random.choice([SHOP, SHOP, *MERCHANTS])))
                await asyncio.sleep(random.uniform(0.3, 1.7) * SECONDS_BETWEEN_VISITS)

    async def visit(self, pause: float, merchant: str = SHOP) -> int | None:
        """One order's whole life, with the staff's work beside it. Gives its id if it was delivered."""
        visit, customer = next(self._visits), random.randint(1, 200)
        shopper = f"shopper:{customer}"
        email = f"customer{customer}@example.com"
        order = await self._write(
            shopper, "place_order", merchant=merchant, email=email, lines=random.randint(1, 3)
        )
        await self._write("user:buyer", "restock")
        if visit % 4 == 0:
            await self._edit_storefront(visit)

        async def later(actor: str, query: str, **values: Any) -> None:
            await asyncio.sleep(random.uniform(0.5, 1.5) * pause)
            await self._write(actor, query, id=order, **values)

        if visit % 7 == 0:
            await later("system:cleanup", "abandon_order")
            return None
        await later("system:payments", "move_order", status="paid")
        await later("user:packer", "move_order", status="shipped")
        await later("system:carrier", "move_order", status="delivered")
        if visit % 5 == 0:
            await later(shopper, "request_return", reason=random.choice(REASONS))
            await later("user:packer", "receive_return")
        return int(order)

    async def _edit_storefront(self, version: int) -> None:
        await self._write("user:editor", "edit_page", discount=random.randrange(5, 50, 5))
        async with self._database.connection() as connection, connection.transaction():
            await set_actor(connection, "user:editor")
            await emit(
                connection, "storefront.published", {"version": version}, resource_id="main", store="staging"
            )

    async def _write(self, actor: str, query: str, **values: Any) -> Any:
        async with self._one_write, self._database.connection() as connection, connection.transaction():
            await set_actor(connection, actor)
            cursor = await connection.execute(QUERIES[query], values)
            return (await cursor.fetchall())[0][0] if cursor.description else None
