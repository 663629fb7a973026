"""Single resources."""

from rowcast.api.operations.log import resources
from rowcast.api.rest.routing import route

handlers = [route("GET", "/api/resources/{resource}/{id:path}", resources.get_resource)]
