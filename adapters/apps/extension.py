"""Plugs an App into a worker."""

import asyncio
import logging
from collections.abc import Callable, Collection

from psycopg.types.json import Jsonb

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import Courier
from rowcast.adapters.handlers.calling import Invoker
from rowcast.adapters.handlers.error_hooks import ErrorHooks
from rowcast.adapters.handlers.projections import ProjectionRunner
from rowcast.adapters.handlers.transactions import BringsTransactions, Transactions
from rowcast.adapters.postgres.database import Connection, Database, connect, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.function.courier import FunctionCourier
from rowcast.core.flows.subscribers import FlowSubscriber
from rowcast.core.handlers.declarations import Declarations, Function, Projection

logger = logging.getLogger(__name__)
QUERIES = load_queries("functions")
# Bounds the threads and connections that one handler which never returns can leave behind.
MOST_OVERDUE_CALLS = 32


class AppExtension:
    """Async handlers run on `loop`, by default one of their own. `on_failure` hears what any raises."""

    def __init__(
        self,
        app: Declarations,
        *,
        loop: asyncio.AbstractEventLoop | None = None,
        on_failure: Callable[[BaseException], None] = lambda error: None,
    ) -> None:
        self._app = app
        self._functions: dict[str, tuple[Function, Invoker, Transactions, ErrorHooks]] = {}
        self.projections: dict[str, ProjectionRunner] = {}
        shared = Transactions()
        self._to_close: list[Invoker | Transactions] = [shared]
        for part in app.parts:
            errors = ErrorHooks(part.error_hooks, loop, on_failure)
            transactions = part.transactions() if isinstance(part, BringsTransactions) else shared
            self._to_close += [errors.invoker, transactions]
            for handler in (*part.functions.values(), *part.projections.values()):
                handler.read_annotation()
                self._to_close.append(invoker := Invoker(handler.timeout, MOST_OVERDUE_CALLS, loop))
                if isinstance(handler, Function):
                    self._functions[handler.name] = (handler, invoker, transactions, errors)
                elif isinstance(handler, Projection):
                    self.projections[handler.name] = ProjectionRunner(handler, invoker, transactions, errors)

    async def register(self, services: Services) -> Collection[str]:
        return await self.save(services.database)

    async def save(self, database: Database) -> list[str]:
        """Brings the database's record of the handlers up to date, and gives the functions' ids."""
        async with database.connection() as connection:
            ids = [await _save(connection, function) for function, *_ in self._functions.values()]
            for runner in self.projections.values():
                await runner.register(connection)
            await self._warn_of_leftovers(connection)
        return ids

    def courier(self, subscriber: FlowSubscriber, services: Services) -> Courier:
        function, invoker, transactions, errors = self._functions[subscriber.name]
        return FunctionCourier(function, subscriber, services, invoker, transactions, errors)

    async def follow(self, services: Services) -> None:
        if not self.projections:
            await asyncio.Future()
        new_events = {runner: asyncio.Event() for runner in self.projections.values()}
        tasks = [
            asyncio.create_task(runner.follow(services.settings, services.database, event))
            for runner, event in new_events.items()
        ]
        tasks.append(
            asyncio.create_task(_pass_on_new_events(services.settings.direct_url, new_events.values()))
        )
        try:
            # gather would cancel them too, and the second cancellation would cut their clean-up short.
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_EXCEPTION)
            await asyncio.gather(*ended)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def catch_up(self, services: Services) -> bool:
        busy = await asyncio.gather(
            *(runner.catch_up(services.settings, services.database) for runner in self.projections.values())
        )
        return any(busy)

    def close(self) -> None:
        """Closes the threads and connections that are kept for its handlers."""
        for each in self._to_close:
            each.close()

    async def _warn_of_leftovers(self, connection: Connection) -> None:
        """Warns of handlers that the database has and the app lacks.

        They are not removed, because during a deploy another worker may have newer code than this one.
        """
        prefixes = tuple(f"{part.name}." for part in self._app.parts)
        for (name,) in await (await connection.execute(QUERIES["names"])).fetchall():
            if name.startswith(prefixes) and name not in self._functions:
                logger.warning(
                    "A function is no longer in the code, and its runs are waiting. "
                    "`rowcast handlers forget NAME` removes it",
                    extra={"function": name},
                )


async def _save(connection: Connection, function: Function) -> str:
    row = {
        "name": function.name,
        "store_id": function.store,
        "topics": function.topics,
        "filter": Jsonb(function.filter) if function.filter else None,
        "bus_topic": function.bus_topic,
        "ordered": function.ordered,
        "concurrency": function.concurrency,
        "rate_limit": function.rate_limit,
        "retries": function.retries,
        "timeout_ms": round(function.timeout * 1000),
    }
    return str(await fetch_value(connection, QUERIES["register"], row))


async def _pass_on_new_events(url: str, listeners: Collection[asyncio.Event]) -> None:
    async with await connect(url) as connection:
        await connection.execute(load_queries("projections")["listen"])
        async for _ in connection.notifies():
            for new_events in listeners:
                new_events.set()
