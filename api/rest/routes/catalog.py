"""The public event types."""

from rowcast.api.operations.public import catalog
from rowcast.api.rest.routing import route

handlers = [
    route("GET", "/api/catalog", catalog.get_catalog),
    route("GET", "/api/exposures", catalog.list_exposures),
]
