"""A matcher's compiled routes: loaded a store at a time, and dropped when they are edited."""

import logging
from collections.abc import Collection

from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import InvalidInput
from rowcast.core.routing.routes import Alias, Aliases, AliasSource, Route, RouteSource, StoreRoutes
from rowcast.core.webhooks.outbound import OutboundPolicy

logger = logging.getLogger(__name__)
QUERIES = load_queries("matching")


class RouteCache:
    def __init__(self, policy: OutboundPolicy) -> None:
        self._policy = policy
        self._version: int | None = None
        self._aliases: Aliases | None = None
        self._rejections: list[tuple[bytes, dict[str, object]]] = []
        self.stores: dict[str, StoreRoutes] = {}

    def forget(self) -> None:
        self._version, self._aliases, self.stores = None, None, {}

    def note_changes(self, version: int, changed_stores: Collection[str | None]) -> None:
        """`version` is the one before these changes. Any other than ours means changes that we never saw."""
        if version != self._version or None in changed_stores:
            self.forget()
        for store_id in changed_stores:
            self.stores.pop(store_id or "", None)
        self._version = version + bool(changed_stores)

    async def aliases(self, connection: Connection) -> Aliases:
        if self._aliases is None:
            sources = await fetch_all(connection, AliasSource, QUERIES["live_aliases"])
            self._aliases = Aliases(filter(None, map(self._compile_alias, sources)))
        return self._aliases

    async def load(self, connection: Connection, store_ids: Collection[str], last_id: str) -> None:
        parameters = {"store_ids": list(store_ids)}
        routes: dict[str | None, list[Route]] = {store_id: [] for store_id in (None, *store_ids)}
        for source in await fetch_all(connection, RouteSource, QUERIES["live_routes"], parameters):
            if route := self.compile(source, last_id):
                routes[source.store_id].append(route)
        for store_id in store_ids:
            self.stores[store_id] = StoreRoutes(routes[store_id] + routes[None])

    def compile(self, source: RouteSource, missed_after: str) -> Route | None:
        """None for a subscriber that can't work, which `disable_rejected` will switch off."""
        try:
            if source.unchecked_url is not None:
                self._policy.check_url(source.unchecked_url, field="url")
            return Route(source)
        except InvalidInput as error:
            logger.warning("Disabling a subscriber", extra={"subscriber": source.id, "field": error.field})
            parameters = {"id": source.id, "revision": source.revision, "missed_after": missed_after}
            self._rejections.append((QUERIES["disable_subscriber"], {**parameters, "reason": _reason(error)}))
            return None

    async def disable_rejected(self, connection: Connection) -> None:
        """Apart from the batch's transaction, which a concurrent edit of the same row would abort."""
        while self._rejections:
            async with connection.transaction():
                await connection.execute(QUERIES["act_as_system"])
                await connection.execute(*self._rejections.pop())

    def _compile_alias(self, source: AliasSource) -> Alias | None:
        try:
            return Alias(source)
        except InvalidInput as error:
            logger.warning("Disabling an alias", extra={"alias": source.type, "field": error.field})
            parameters = {"type": source.type, "topic": source.topic, "filter": Jsonb(source.filter)}
            self._rejections.append((QUERIES["disable_alias"], {**parameters, "reason": _reason(error)}))
            return None


def _reason(error: InvalidInput) -> str:
    where = "" if error.position is None else f" at position {error.position}"
    return f"Invalid {error.field}{where}: {error.message}"
