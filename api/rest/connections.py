"""Limits on one HTTP connection: the size of a request's headers, and how long an answer may go unread.

uvicorn has no option for either, so this extends its h11 protocol, and is the only module that touches that
class's internals. h11 is used even where httptools is installed, as httptools buffers headers of any size.
"""

import asyncio
import sys

import msgspec
from uvicorn.protocols.http.h11_impl import H11Protocol

from rowcast.api.rest.errors import Error

MAX_HEADER_BYTES = 64 * 1024
UNREAD_SECONDS = 60
# How long a refused client may go on sending. Closing at once could reset the connection, and lose the 431.
LINGER_SECONDS = 2

_REFUSAL = msgspec.json.encode(Error("The request's line and headers are larger than 64 KB."))
_REFUSAL_HEAD = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\n"
    b"Content-Type: application/json\r\nContent-Length: %d\r\nConnection: close\r\n\r\n" % len(_REFUSAL)
)


class LimitedConnection(H11Protocol):
    """Use it with `h11_max_incomplete_event_size=MAX_HEADER_BYTES - 1`."""

    _is_refused = False
    _drop_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # Any unsent byte pauses writing, so that the end of an unread answer starts the timer too.
        transport.set_write_buffer_limits(high=0)

    def connection_lost(self, exc: Exception | None) -> None:
        self._drop_after(None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        # h11 checks the size of incomplete headers only. Giving it no more than the limit at a time keeps
        # larger ones from arriving complete.
        while data and not self._is_refused and not self.transport.is_closing():
            room = MAX_HEADER_BYTES - len(self.conn.trailing_data[0])
            size = room if room > 0 else len(data)
            super().data_received(data[:size])
            data = data[size:]

    def send_400_response(self, msg: str) -> None:
        # uvicorn calls this while it handles h11's error, which says what the status should be.
        if getattr(sys.exception(), "error_status_hint", None) != 431:
            super().send_400_response(msg)
        elif self.cycle and not self.cycle.response_complete:
            # The excess is in a chunked body's trailers, and the application may be answering already.
            self.transport.abort()
        else:
            self._is_refused = True
            self.transport.write(_REFUSAL_HEAD + _REFUSAL)
            self.transport.write_eof()
            self.loop.call_later(LINGER_SECONDS, self.transport.abort)

    def pause_writing(self) -> None:
        self._drop_after(UNREAD_SECONDS)
        super().pause_writing()

    def resume_writing(self) -> None:
        self._drop_after(None)
        super().resume_writing()

    def _drop_after(self, seconds: float | None) -> None:
        if self._drop_timer:
            self._drop_timer.cancel()
        self._drop_timer = None if seconds is None else self.loop.call_later(seconds, self.transport.abort)
