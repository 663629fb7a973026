"""Plans what a batch of inbox rows becomes: log entries with ids, aliases, and deliveries."""

from collections.abc import Callable, Iterator, Mapping
from hashlib import blake2b

import msgspec

from rowcast.core.delivery.coalescing import is_update
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.old_keys import old_key_deletion
from rowcast.core.events.public import Origin
from rowcast.core.filters import Subject, subject_of
from rowcast.core.routing.routes import Aliases, Route, StoreRoutes


class AliasEntry(msgspec.Struct, gc=False):
    position: int
    id: str
    alias: str
    alias_of: str


class Tally(msgspec.Struct, gc=False):
    store_id: str
    type: str
    event_count: int = 0
    fault_count: int = 0
    last_event_id: str = ""


class NewDelivery(msgspec.Struct, gc=False):
    id: str
    route: Route
    event: LoggedEvent
    event_type: str
    ordering_key: str | None
    # The dispatcher that takes it straight from the matcher, if any.
    claimed_by: int | None = None
    # How long it waits for later updates to merge with, if it can merge.
    merge_wait_ms: int | None = None


def deliveries_for(
    event: LoggedEvent,
    routes: StoreRoutes,
    ids: Iterator[str],
    subject: Subject | None = None,
    *,
    origin: Origin | None = None,
) -> list[NewDelivery]:
    """A public event comes with its `origin`, by which starts, pauses and order are judged."""
    deliveries = []
    source = origin or event
    subject = subject or subject_of(event)
    for first_clause, route, delivered_type in routes.candidates(event):
        if first_clause and not first_clause(subject):
            continue
        if route.filter and not route.filter.whole(subject):
            continue
        if (route.start and not route.start.admits(source, route.id)) or (
            route.end and route.end.precedes(source)
        ):
            continue
        delivery = NewDelivery(next(ids), route, event, delivered_type, None)
        if route.ordered or route.coalesce_ms:
            put_in_line(delivery, source.resource, source.resource_id)
        deliveries.append(delivery)
        if route.key_columns and (deletion := old_key_deletion(event, route.key_columns)):
            deliveries.append(NewDelivery(next(ids), route, event, deletion.type, None))
            put_in_line(deliveries[-1], deletion.resource, deletion.resource_id)
    return deliveries


def put_in_line(delivery: NewDelivery, resource: str, resource_id: str | None) -> None:
    """Puts it behind that resource's earlier deliveries, if its subscriber orders or merges them."""
    route = delivery.route
    coalesces = route.coalesce_ms and resource_id is not None
    if route.ordered or coalesces:
        delivery.ordering_key = ordering_key(delivery.event.store_id, resource, resource_id)
    if coalesces and is_update(delivery.event_type):
        delivery.merge_wait_ms = route.coalesce_ms


def ordering_key(store_id: str, resource: str, resource_id: str | None) -> str:
    # Hashed, as a key may be too long for an index entry.
    return blake2b(f"{store_id}/{resource}/{resource_id}".encode(), digest_size=12).hexdigest()


class BatchPlan:
    def __init__(
        self,
        event_ids: Iterator[str],
        delivery_ids: Iterator[str],
        aliases: Aliases,
        routes: Mapping[str, StoreRoutes],
        expose: Callable[[LoggedEvent], list[NewDelivery]] | None = None,
    ) -> None:
        """`expose` plans an event's public events, and gives their deliveries."""
        self._expose = expose
        self._ids = event_ids
        self._delivery_ids = delivery_ids
        self._aliases = aliases
        self._routes = routes
        # The id given to each inbox position.
        self.ids: dict[int, str] = {}
        self.alias_entries: list[AliasEntry] = []
        self.events: list[LoggedEvent] = []
        self.tallies: dict[tuple[str, str], Tally] = {}
        self.deliveries: list[NewDelivery] = []

    def add(self, position: int, event: LoggedEvent, *, is_fault: bool) -> None:
        """Gives the event its id, and plans it and its aliases."""
        event.id = self.ids[position] = next(self._ids)
        aliases = self._aliases.candidates(event.type)
        subject = subject_of(event) if aliases else None
        self._append(event, subject).fault_count += is_fault
        for alias in aliases:
            if (
                subject
                and alias.predicate(subject)
                and (not alias.start or alias.start.admits(event, alias.type))
            ):
                renamed = msgspec.structs.replace(
                    event, id=next(self._ids), type=alias.type, alias_of=event.id, aliased_type=event.type
                )
                self.alias_entries.append(AliasEntry(position, renamed.id, alias.type, event.id))
                self._append(renamed, None)

    def _append(self, event: LoggedEvent, subject: Subject | None) -> Tally:
        self.events.append(event)
        self.deliveries += deliveries_for(event, self._routes[event.store_id], self._delivery_ids, subject)
        if self._expose:
            self.deliveries += self._expose(event)
        key = (event.store_id, event.type)
        tally = self.tallies.get(key) or self.tallies.setdefault(key, Tally(*key))
        tally.event_count += 1
        tally.last_event_id = event.id
        return tally
