"""A matcher's compiled routes: loaded a store at a time, and dropped when the change feed names them."""

import logging
from collections import OrderedDict
from collections.abc import Collection
from datetime import datetime
from time import monotonic
from typing import NamedTuple

from msgspec.structs import replace
from psycopg.types.json import Jsonb

from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.postgres.change_feed import KEPT_SECONDS, decode_changes
from rowcast.adapters.postgres.database import Connection, fetch_all
from rowcast.adapters.postgres.event_rows import fetch_rows
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.exposures.rules import ExposureRules
from rowcast.core.routing.exposures import Exposure, Exposures
from rowcast.core.routing.routes import Alias, Aliases, AliasSource, Route, RouteSource, StoreRoutes

logger = logging.getLogger(__name__)
QUERIES = load_queries("matching")
PUBLIC_QUERIES = load_queries("public_matching")
# The cache's size, where each store also counts as one route. Past it, the stores that have gone longest
# without an event are dropped.
MOST_ROUTES = 150_000
# A migration can change what an exposure shows, and leaves no row in the change feed.
_EXPOSURES_KEPT_SECONDS = 60
_EXPOSURES_FRESH_SECONDS = 1


class LogHead(NamedTuple):
    last_id: str
    now: datetime


class RouteCache:
    def __init__(self, kinds: TargetKinds, *, only_public: bool = False) -> None:
        self._only_public = only_public
        self._exposures: Exposures | None = None
        self._exposures_read_at = 0.0
        self._kinds = kinds
        self._feed_snapshot: str | None = None
        self._aliases: Aliases | None = None
        self._route_count = 0
        self._rejections: list[tuple[bytes, dict[str, object]]] = []
        self.stores: OrderedDict[str, StoreRoutes] = OrderedDict()
        self.read_at = 0.0

    async def read_changes(self, connection: Connection) -> LogHead:
        """Drops what has been edited. The same statement reads the log's head, which saves a round trip."""
        asked_at = monotonic()
        cursor = await connection.execute(QUERIES["head"], {"since": self._feed_snapshot})
        ((snapshot, changes, last_id, now),) = await cursor.fetchall()
        edited = {change.store_id for change in decode_changes(changes) if change.kind == "routes"}
        # After a long time, housekeeping may have removed changes that this cache never saw.
        if None in edited or monotonic() - self.read_at > KEPT_SECONDS / 2:
            self._aliases, self._exposures, self._route_count = None, None, 0
            self.stores.clear()
        for store_id in filter(None, edited):
            self._drop(store_id)
        self._feed_snapshot, self.read_at = snapshot, asked_at
        return LogHead(last_id, now)

    async def aliases(self, connection: Connection) -> Aliases:
        if self._aliases is None:
            sources = await fetch_all(connection, AliasSource, QUERIES["live_aliases"])
            self._aliases = Aliases(filter(None, map(self._compile_alias, sources)))
        return self._aliases

    async def exposures(self, connection: Connection, *, afresh: bool = False) -> Exposures:
        kept_seconds = _EXPOSURES_FRESH_SECONDS if afresh else _EXPOSURES_KEPT_SECONDS
        if self._exposures is None or (
            self._exposures and monotonic() - self._exposures_read_at > kept_seconds
        ):
            rows = await fetch_rows(connection, PUBLIC_QUERIES["live_exposures"], {})
            rules = [ExposureRules(**exact_json.decode(document)) for (document,) in rows]
            self._exposures, self._exposures_read_at = (
                Exposures(map(self._compile_exposure, rules)),
                monotonic(),
            )
        return self._exposures

    async def load(self, connection: Connection, store_ids: Collection[str], last_id: str) -> None:
        """Afterwards `stores` has all of these. A store that has no row yet is given one."""
        while self._route_count > MOST_ROUTES:
            self._drop(next(iter(self.stores)))
        missing = [store_id for store_id in store_ids if store_id not in self.stores]
        if missing:
            await connection.execute(QUERIES["create_stores"], {"store_ids": missing})
            routes: dict[str | None, list[Route]] = {store_id: [] for store_id in (None, *missing)}
            for row in await fetch_rows(connection, QUERIES["live_routes"], {"store_ids": missing}):
                source = RouteSource(*row)
                if (source.is_public or not self._only_public) and (route := self.compile(source, last_id)):
                    routes[route.store_id].append(route)
            for store_id in missing:
                self.stores[store_id] = StoreRoutes(routes[store_id] + routes[None])
                self._route_count += len(self.stores[store_id]) + 1
        for store_id in store_ids:
            self.stores.move_to_end(store_id)

    def compile(self, source: RouteSource, missed_after: str) -> Route | None:
        """None for a subscriber that can't work, which `disable_rejected` will switch off."""
        try:
            kind = self._kinds.get(source.kind)
            if source.unchecked_url is not None and kind and kind.check_address:
                kind.check_address(source.unchecked_url, source.is_public)
            return Route(source)
        except InvalidInput as error:
            logger.warning("Disabling a subscriber", extra={"subscriber": source.id, "field": error.field})
            parameters = {"id": source.id, "revision": source.revision, "missed_after": missed_after}
            self._rejections.append((QUERIES["reject_subscriber"], {**parameters, "reason": _reason(error)}))
            return None

    async def disable_rejected(self, connection: Connection) -> None:
        """Call it before the batch commits. A subscriber that is locked is tried again at the next call."""
        rejections, self._rejections = self._rejections, []
        for query, parameters in rejections:
            cursor = await connection.execute(query, parameters)
            if cursor.description and await cursor.fetchone() == (False,):
                self._rejections.append((query, parameters))

    def _drop(self, store_id: str) -> None:
        if (routes := self.stores.pop(store_id, None)) is not None:
            self._route_count -= len(routes) + 1

    def _compile_alias(self, source: AliasSource) -> Alias | None:
        try:
            return Alias(source)
        except InvalidInput as error:
            logger.warning("Disabling an alias", extra={"alias": source.type, "field": error.field})
            parameters = {"type": source.type, "topic": source.topic, "filter": Jsonb(source.filter)}
            self._rejections.append((QUERIES["reject_alias"], {**parameters, "reason": _reason(error)}))
            return None

    def _compile_exposure(self, rules: ExposureRules) -> Exposure:
        try:
            return Exposure(rules)
        except InvalidInput as error:
            logger.warning("Disabling an exposure", extra={"exposure": rules.type, "field": error.field})
            parameters = {"type": rules.type, "filter": Jsonb(rules.filter), "reason": _reason(error)}
            self._rejections.append((PUBLIC_QUERIES["reject_exposure"], parameters))
            return Exposure(replace(rules, is_on=False))


def _reason(error: InvalidInput) -> str:
    where = "" if error.position is None else f" at position {error.position}"
    return f"Invalid {error.field}{where}: {error.message}"
