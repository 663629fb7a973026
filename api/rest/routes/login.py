"""Starting, showing and ending a login. These serve the dashboard alone, so the schema omits them."""

from datetime import timedelta

from litestar import Response, delete, get, post
from litestar.exceptions import TooManyRequestsException

from rowcast.api.operations.access import logins, tokens
from rowcast.api.operations.base.context import enter_store
from rowcast.api.operations.base.inputs import Input, Output, parse
from rowcast.api.rest.answers import json_response
from rowcast.api.rest.authentication import LOGIN_COOKIE, require_own_page, session_of
from rowcast.api.rest.requests import HttpRequest, read_fields, runtime_of
from rowcast.core.errors import NotAuthenticated
from rowcast.core.webhooks.outbound import ECHO_PATH

PATH = "/api/login"


class Credential(Input):
    token: str = ""
    # From a login link.
    code: str | None = None


class Login(Output):
    identity: tokens.Identity
    brand: str
    public_url: str | None
    echo_url: str | None


@get(PATH)
async def show_login(request: HttpRequest) -> Response[bytes]:
    """Null when nobody is logged in, which is no error."""
    runtime = runtime_of(request)
    try:
        caller = await logins.authenticate(runtime, session_of(request) or "")
    except NotAuthenticated:
        return json_response(None)
    identity = await tokens.describe_caller(await enter_store(runtime, caller))
    url = runtime.settings.public_url
    return json_response(Login(identity, runtime.settings.brand, url, url and url + ECHO_PATH))


@post(PATH)
async def log_in(request: HttpRequest) -> Response[bytes]:
    require_own_page(request)
    runtime, given = runtime_of(request), parse(Credential, await read_fields(request))
    client = request.client.host if request.client else "unknown"
    try:
        if given.code is None:
            session = await logins.log_in_with_token(runtime, given.token.strip(), client)
        else:
            session = await logins.log_in_with_link(runtime, given.code, client)
    except logins.TooManyFailedLogins as error:
        wait = {"Retry-After": str(logins.GUESS_WINDOW.seconds)}
        raise TooManyRequestsException(error.message, headers=wait) from None
    if replaced := session_of(request):
        await logins.log_out(runtime, replaced)
    return _set_cookie(request, session, logins.SESSION_LIFETIME)


@delete(PATH, status_code=200)
async def log_out(request: HttpRequest) -> Response[bytes]:
    require_own_page(request)
    if session := session_of(request):
        await logins.log_out(runtime_of(request), session)
    return _set_cookie(request, "", timedelta(0))


def _set_cookie(request: HttpRequest, value: str, lifetime: timedelta) -> Response[bytes]:
    # With no Path, the browser limits the cookie to this URL's folder, which is /api under any prefix.
    cookie = f"{LOGIN_COOKIE}={value}; Max-Age={lifetime.total_seconds():.0f}; HttpOnly; SameSite=Strict"
    # Behind a proxy that terminates TLS, the Origin header may be the only sign of HTTPS.
    if request.scope["scheme"] == "https" or request.headers.get("origin", "").startswith("https://"):
        cookie += "; Secure"
    return json_response(None, 204, {"Set-Cookie": cookie})


handlers = [show_login, log_in, log_out]
