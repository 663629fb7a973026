"""Names a request's user and route in the events of its writes, under FastAPI, Starlette or Litestar."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from rowcast.api.framework.attribution import Attribution, attributing, request_context, request_id_from

Scope = Mapping[str, Any]

_IDS = ("id", "pk", "username", "identity")
_NAMES = ("username", "display_name", "name")


class RowcastMiddleware:
    """ASGI middleware. Subclass it to change `actor`, `context` or `store`. Each write calls them."""

    def __init__(self, app: Callable[..., Awaitable[None]]) -> None:
        self.app = app

    def actor(self, scope: Scope) -> tuple[str, str | None] | None:
        """The actor and its display name. None leaves the default actor."""
        state = scope["state"]
        user = state.get("user") or scope.get("user")
        if user is None or not getattr(user, "is_authenticated", True):
            return None
        # A commit expires an ORM's object, and reading it again would take a query, or fail.
        actor: tuple[str, str | None] | None
        known_user, actor = state.get("rowcast_actor", (None, None))
        if known_user is not user or actor is None:
            key = user if isinstance(user, str | int) else _first_of(user, _IDS)
            actor = None if key is None else (f"user:{key}", _first_of(user, _NAMES))
            state["rowcast_actor"] = user, actor
        return actor

    def context(self, scope: Scope) -> Mapping[str, Any] | None:
        # FastAPI keeps the prefixes of included routers apart from the route.
        route = scope.get("fastapi", {}).get("effective_route_context") or scope.get("route")
        pattern = getattr(route, "path", None) or scope.get("path_template")
        return request_context(scope["state"]["rowcast_request_id"], pattern)

    def store(self, scope: Scope) -> object:
        """The store of rows whose table has no store column. None leaves it `default`."""
        return None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        header = dict(scope["headers"]).get(b"x-request-id", b"").decode("latin-1")
        scope.setdefault("state", {})["rowcast_request_id"] = request_id_from(header)

        def source() -> Attribution:
            actor, name = self.actor(scope) or (None, None)
            return Attribution(actor, name, self.context(scope) or {}, self.store(scope))

        with attributing(source):
            await self.app(scope, receive, send)


def _first_of(user: object, names: tuple[str, ...]) -> str | None:
    for name in names:
        try:
            value = user.get(name) if isinstance(user, Mapping) else getattr(user, name, None)
        except NotImplementedError:
            # Starlette's BaseUser has properties that its subclasses need not implement.
            continue
        if value is not None:
            return str(value)
    return None
