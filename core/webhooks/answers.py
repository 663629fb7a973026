"""The result of one HTTP request."""

import msgspec

KEPT_BODY_BYTES = 1024
# How long a request that was not sent waits before it is made again.
NO_SOCKET_SECONDS = 0.5


class Answer(msgspec.Struct, frozen=True, gc=False):
    """`error` is None on a 2xx, else `http_<status>`, `redirect`, `timeout`, `network` or `invalid_url`."""

    status: int | None = None
    error: str | None = None
    # The first KEPT_BODY_BYTES as they came: not decompressed, and not always text.
    body: bytes = b""
    # The Retry-After header's text.
    retry_after: str | None = None
    # The cause of a `network` error, as a sentence. It never holds any part of the URL.
    detail: str | None = None
    # The process had no file descriptor for a connection. That is not the receiver's fault, so the
    # request should be made again shortly without counting as an attempt.
    not_sent: bool = False


def error_for_status(status: int) -> str | None:
    if 200 <= status < 300:
        return None
    return "redirect" if 300 <= status < 400 else f"http_{status}"
