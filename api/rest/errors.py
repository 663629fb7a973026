"""Every failure as `{error, field?, position?}`."""

import msgspec
from litestar import Response
from litestar.exceptions import HTTPException

from rowcast.api.operations.base.unexpected_errors import report_unexpected_error
from rowcast.api.rest.requests import HttpRequest
from rowcast.core import errors

# A subclass comes before its base.
STATUSES = {
    errors.NotAuthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.PreconditionFailed: 412,
    errors.Conflict: 409,
    errors.Expired: 410,
    errors.TooManyRequests: 429,
    errors.Unavailable: 503,
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}, 503: {"Retry-After": "2"}}
HTTP_MESSAGES = {
    404: "There is no such route.",
    405: "This route does not take that method.",
    413: "The body is larger than 1 MB.",
}


class Error(msgspec.Struct, omit_defaults=True):
    error: str
    field: str | None = None
    position: int | None = None


def answer_error(request: HttpRequest, error: Exception) -> Response[Error]:
    if isinstance(error, errors.RowcastError):
        status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
        body = Error(error.message.encode(errors="replace").decode(), error.field, error.position)
        return Response(body, status_code=status, headers=HEADERS.get(status))
    if isinstance(error, HTTPException) and error.status_code < 500:
        message = HTTP_MESSAGES.get(error.status_code, error.detail)
        if error.status_code == 404 and not request.app.state.portal_only:
            message += " /schema lists them."
        return Response(Error(message), status_code=error.status_code, headers=error.headers)
    message = report_unexpected_error(error, request.scope.get("path_template"))
    return Response(Error(message), status_code=500)
