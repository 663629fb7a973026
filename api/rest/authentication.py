"""Who sent a request. The only place that reads credentials."""

from rowcast.api.operations.access import logins, tokens
from rowcast.api.operations.base.context import Caller
from rowcast.api.rest.requests import HttpRequest, runtime_of
from rowcast.core.errors import Forbidden, NotAuthenticated

LOGIN_COOKIE = "rowcast_login"


async def authenticate(request: HttpRequest) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    # Another kind of token is not even looked up, so a stolen one can't be tested from the open internet.
    if request.app.state.portal_only and not (
        scheme.lower() == "bearer" and tokens.is_portal_token(token.strip())
    ):
        raise NotAuthenticated("Send a portal token as `Authorization: Bearer <token>`.")
    if "authorization" not in request.headers and (session := session_of(request)):
        caller = await logins.authenticate(runtime_of(request), session)
        # A browser's tabs share the cookie, so each names the token that its page was drawn for.
        if request.headers.get("x-rowcast-login", caller.token_id) != caller.token_id:
            raise NotAuthenticated(
                "Another tab has logged in with a different token, so this one has stopped."
            )
        return caller
    if scheme.lower() != "bearer" or not token.strip():
        raise NotAuthenticated(
            "Send a token as `Authorization: Bearer <token>`. `rowcast token create` makes one."
        )
    return await tokens.authenticate(runtime_of(request), token.strip())


def session_of(request: HttpRequest) -> str | None:
    """The session in the dashboard's cookie.

    A browser also attaches the cookie to requests that other pages forge, so the request's origin is checked.
    """
    session = request.cookies.get(LOGIN_COOKIE)
    if session:
        require_own_page(request)
    return session


def require_own_page(request: HttpRequest) -> None:
    """Refuses a request that did not come from the dashboard's own page.

    A page of another origin can add X-Requested-With only if CORS allows it, and Rowcast never does. An
    application that mounts Rowcast might, so Sec-Fetch-Site, which only the browser sets, is checked too.
    """
    is_marked = request.headers.get("x-requested-with") == "rowcast"
    if not is_marked or request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Forbidden("A login works only from the dashboard's own page. Elsewhere, send a bearer token.")
