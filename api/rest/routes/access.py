"""Tokens, portal links and stores."""

from rowcast.api.operations.access import portal_links, stores, tokens
from rowcast.api.rest.routing import route

handlers = [
    route("GET", "/api/me", tokens.describe_caller),
    route("GET", "/api/tokens", tokens.list_tokens),
    route("POST", "/api/tokens", tokens.create_token, status=201),
    route("DELETE", "/api/tokens/{id}", tokens.revoke_token),
    route("POST", "/api/portal-links", portal_links.create_portal_link, status=201, creates_store=True),
    route("GET", "/api/stores", stores.list_stores),
    route("POST", "/api/stores", stores.create_store, status=201),
    route("GET", "/api/stores/{id:path}", stores.get_store),
    route("PATCH", "/api/stores/{id:path}", stores.update_store),
    route("DELETE", "/api/stores/{id:path}", stores.delete_store, status=202),
]
