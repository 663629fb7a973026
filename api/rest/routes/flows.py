"""Flows. Their runs are among the deliveries."""

from rowcast.api.operations.automation import flows
from rowcast.api.rest.routing import route

handlers = [
    route("GET", "/api/flows", flows.list_flows),
    route("POST", "/api/flows", flows.create_flow, status=201),
    route("GET", "/api/flows/vocabulary", flows.describe_flows),
    route("GET", "/api/flows/{id}", flows.get_flow),
    route("PATCH", "/api/flows/{id}", flows.update_flow),
    route("DELETE", "/api/flows/{id}", flows.delete_flow),
    route("POST", "/api/flows/{id}/replay", flows.replay_flow, status=202),
    route("POST", "/api/flows/{id}/rotate-secret", flows.rotate_flow_secret),
]
