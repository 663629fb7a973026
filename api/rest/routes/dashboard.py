"""The dashboard's files, and the figures that its overview shows."""

from rowcast.api.dashboard import pages
from rowcast.api.operations.log import missing_fields, overview, timelines
from rowcast.api.operations.operator import diagnosis, store_health
from rowcast.api.rest.routing import route

handlers = [
    pages.show_page,
    pages.show_asset,
    route("GET", "/api/status", overview.get_status),
    route("GET", "/api/activity/events", overview.get_event_activity),
    route("GET", "/api/activity/deliveries", overview.get_delivery_activity),
    route("GET", "/api/subscribers", overview.list_subscribers),
    route("GET", "/api/tables", overview.list_tracked_tables),
    route("GET", "/api/timeline", timelines.get_timeline),
    route("GET", "/api/missing-fields", missing_fields.list_missing_fields),
    route("GET", "/api/store-health", store_health.list_store_health),
    route("GET", "/api/doctor", diagnosis.get_diagnosis),
]
