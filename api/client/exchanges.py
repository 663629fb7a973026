"""The client's side of the REST API with no I/O, so that the sync and the async client share all of it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Generic, TypeVar

import httpx
import msgspec

from rowcast.api.operations.base.etags import Tagged
from rowcast.core import errors, exact_json

Result = TypeVar("Result")

_ERRORS: dict[int, type[errors.RowcastError]] = {
    400: errors.InvalidInput,
    401: errors.NotAuthenticated,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    410: errors.Expired,
    412: errors.PreconditionFailed,
    413: errors.InvalidInput,
    431: errors.InvalidInput,
}
_HEADERS = {"if_match": "If-Match", "idempotency_key": "Idempotency-Key"}


class _Refusal(msgspec.Struct):
    error: str
    field: str | None = None
    position: int | None = None


@dataclass(frozen=True)
class Call(Generic[Result]):
    method: str
    path: str
    # By their Python names. Those that are not headers go in the query of a GET or DELETE, or in the body.
    fields: Mapping[str, Any]
    read: Callable[[bytes], Result]

    def build(self, http: httpx.Client | httpx.AsyncClient, store: str | None) -> httpx.Request:
        fields = {_camel_case(name): value for name, value in self.fields.items() if name not in _HEADERS}
        headers = {
            header: _header_value(name, self.fields[name])
            for name, header in _HEADERS.items()
            if self.fields.get(name) is not None
        }
        if store is not None and fields.get("storeId") is None:
            fields["storeId"] = store
        if self.method in ("GET", "DELETE"):
            query = {name: _as_text(value) for name, value in fields.items() if value is not None}
            return http.build_request(self.method, self.path, params=query, headers=headers)
        headers["Content-Type"] = "application/json"
        return http.build_request(self.method, self.path, content=exact_json.encode(fields), headers=headers)

    def finish(self, response: httpx.Response) -> Result:
        check_status(response)
        try:
            result = self.read(response.content)
        except msgspec.DecodeError:
            raise errors.Unavailable("The answer is not one of Rowcast's. Check the client's URL.") from None
        if isinstance(result, Tagged) and "etag" in response.headers:
            result.etag = response.headers["etag"]
        return result


@dataclass(frozen=True)
class Pages(Generic[Result]):
    """A list that is read a page at a time. Its call gives a page's items and the next cursor."""

    call: Call[tuple[list[Result], str | None]]

    def after(self, cursor: str | None) -> "Pages[Result] | None":
        """Reading forwards ends where the cursor stops moving, and backwards where there is none."""
        name = "before" if self.call.fields.get("since") is None else "since"
        if cursor in (None, self.call.fields.get(name)):
            return None
        return Pages(replace(self.call, fields={**self.call.fields, name: cursor}))


@dataclass
class Feed(Generic[Result]):
    """A reader of the event stream, which remembers where to resume."""

    fields: dict[str, Any]
    read: Callable[[bytes], Result]
    has_connected: bool = False
    _unfinished: bytes = field(default=b"", init=False)

    def call(self) -> Call[bytes]:
        self._unfinished = b""
        return Call("GET", "api/events/stream", self.fields, bytes)

    def take(self, chunk: bytes) -> Iterator[Result]:
        """Splits bytes, as httpx's own lines would also end at a U+2028 inside a row."""
        self.has_connected = True
        *frames, self._unfinished = (self._unfinished + chunk).split(b"\n\n")
        for frame in frames:
            parts = dict(line.split(b": ", 1) for line in frame.split(b"\n"))
            if b"id" in parts:
                self.fields["since"] = parts[b"id"].decode()
            if b"data" in parts:
                yield self.read(parts[b"data"])


def check_status(response: httpx.Response) -> None:
    if response.is_success:
        return
    try:
        refusal = msgspec.json.decode(response.content, type=_Refusal)
    except msgspec.DecodeError:
        raise errors.Unavailable(f"Something other than Rowcast answered {response.status_code}.") from None
    kind = _ERRORS.get(response.status_code, errors.Unavailable)
    raise kind(refusal.error, field=refusal.field, position=refusal.position)


def _header_value(name: str, value: object) -> str:
    text = str(value).strip()
    if not (text.isascii() and text.isprintable()):
        raise errors.InvalidInput(f"{name} is sent as a header, so it must be printable ASCII.", field=name)
    return text


def _as_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    return value if isinstance(value, str) else exact_json.encode(value).decode()


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.capitalize, others))
