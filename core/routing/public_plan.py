"""Plans a batch's public events: those that get their ids now, and those that join the lookup queue."""

from collections.abc import Iterator, Mapping

from rowcast.core.events.event import LoggedEvent
from rowcast.core.exposures.drafts import Draft
from rowcast.core.exposures.rules import ExposureRules
from rowcast.core.routing.batch_plan import NewDelivery, deliveries_for
from rowcast.core.routing.exposures import Exposures
from rowcast.core.routing.routes import StoreRoutes


class PublicPlan:
    def __init__(
        self,
        event_ids: Iterator[str],
        delivery_ids: Iterator[str],
        routes: Mapping[str, StoreRoutes],
        exposures: Exposures | None = None,
        waiting_stores: set[str] | None = None,
    ) -> None:
        self._ids = event_ids
        self._delivery_ids = delivery_ids
        self._routes = routes
        self._exposures = exposures or Exposures()
        self._waiting_stores = waiting_stores or set()
        self.published: list[Draft] = []
        self.queued: list[Draft] = []

    def add(self, source: LoggedEvent) -> list[NewDelivery]:
        """Plans the public events that are made from this one, and gives their deliveries."""
        deliveries = []
        for rules, draft in self._exposures.drafts(source):
            if rules.lookup_fields or draft.store_id in self._waiting_stores:
                self._waiting_stores.add(draft.store_id)
                self.queued.append(draft)
            else:
                deliveries += self.publish(rules, draft)
        return deliveries

    def publish(self, rules: ExposureRules, draft: Draft) -> list[NewDelivery]:
        draft.id, draft.resource_id = next(self._ids), rules.resource_id(draft)
        self.published.append(draft)
        routes = self._routes[draft.store_id]
        return deliveries_for(draft.as_event(), routes, self._delivery_ids, origin=draft.origin)
