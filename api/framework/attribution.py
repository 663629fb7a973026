"""Says whose writes these are, in a request or a block. Django's and SQLAlchemy's hooks read it.

A hook makes the settings before each write, and they last only for its transaction, which is what makes them
safe behind a transaction pooler. Setting them once would not do: a savepoint's rollback undoes them, and a
login changes the user midway.
"""

import logging
import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from rowcast.adapters.handlers.running_function import Statement, running_function
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput

logger = logging.getLogger(__name__)

MAX_CONTEXT_BYTES = 2048
_TOO_LONG = f"A context is at most {MAX_CONTEXT_BYTES} bytes long."
_REQUEST_ID = re.compile(r"[\w.:=+/@-]{1,200}", re.ASCII)
_LONGEST_ROUTE = 400

# Statements that change no rows. Several of them can't run in a transaction.
_NEVER_WRITES = re.compile(
    r"\s*(savepoint|release|rollback|begin|start|commit|end|create|alter|drop|reindex|vacuum|analyze)\b", re.I
)
_WRITING_WORD = re.compile(r"\b(insert|(?<!for )update|delete|merge|truncate|copy|call|do|execute)\b", re.I)
_BEFORE_BRACKET = re.compile(r'(?<![\w$])([\w$]++)"?\s*\(')
# A SELECT writes only through a function. These are the words that the ORM commonly puts before a bracket.
_HARMLESS = re.compile(
    "all|and|any|array|array_agg|as|avg|between|by|case|cast|coalesce|concat|count|date_trunc|distinct|else|"
    "except|exists|extract|filter|from|greatest|having|in|intersect|join|least|length|like|lower|max|min|not|"
    "now|nullif|on|or|over|replace|row_number|select|statement_timestamp|sum|then|union|upper|using|values|"
    "varchar|when|where",
    re.I,
)


@dataclass(frozen=True)
class Attribution:
    """What is None is left at its default."""

    actor: str | None = None
    name: str | None = None
    context: Mapping[str, Any] = field(default_factory=dict)
    store: object = None


# It is a function, so that a request's user is loaded only if the request writes.
Source = Callable[[], Attribution]

_source: ContextVar[Source | None] = ContextVar("rowcast_attribution", default=None)
_is_attributing: ContextVar[bool] = ContextVar("rowcast_is_attributing", default=False)
# Each is called when a block has ended, for transactions that outlast it.
after_blocks: list[Callable[[], None]] = []


@contextmanager
def acting_as(
    actor: str | None,
    name: str | None = None,
    *,
    context: Mapping[str, Any] | None = None,
    store: object = None,
) -> Iterator[None]:
    """Gives the block's writes this actor, context and store, through Django or `attribute_writes`.

    Within a request or another block, it keeps what it leaves out, and adds to the context.
    """
    own_context, enclosing = dict(context or {}), _source.get() or Attribution
    if _document(own_context) is None:
        raise InvalidInput(_TOO_LONG, field="context")

    def source() -> Attribution:
        outer = enclosing()
        merged = {**outer.context, **own_context}
        return Attribution(
            actor or outer.actor,
            name if actor else outer.name,
            own_context if _document(merged) is None else merged,
            outer.store if store is None else store,
        )

    with attributing(source):
        yield


@contextmanager
def attributing(source: Source) -> Iterator[None]:
    token = _source.set(source)
    try:
        yield
    finally:
        _source.reset(token)
        for callback in after_blocks:
            callback()


def is_in_block() -> bool:
    return _source.get() is not None


def is_attributing() -> bool:
    """A hook must let through the statements that attributing causes."""
    return _is_attributing.get()


def current_attribution() -> Attribution:
    # Finding the user runs queries, and may even write to the session.
    with _unwatched():
        return (_source.get() or Attribution)()


def attribute(run: Callable[[Statement], tuple[Any, ...] | None], attribution: Attribution) -> None:
    """Makes the settings with `run`, which gives a statement's first row."""
    actor, name, store = attribution.actor, attribution.name, attribution.store
    if function := running_function():
        actor, name = (actor, name) if actor else (function.actor, function.name)
        store = function.store_id if store is None else store
    # A client may have chosen what is in it, and that must not make a write fail.
    if (context := _document(attribution.context)) is None:
        logger.warning(f"{_TOO_LONG} This one was left out.")
    values = {"actor": actor, "name": name if actor else None, "context": context, "store": store}
    texts = {key: "" if value is None else str(value).replace("\0", "") for key, value in values.items()}
    with _unwatched():
        run((load_queries("attribution")["attribute"], texts))
        if function:
            function.attributed(run(function.attribution(keeps_actor=True)))


def may_write(sql: str) -> bool:
    """Errs towards yes, which costs only time."""
    if _NEVER_WRITES.match(sql):
        return False
    if _WRITING_WORD.search(sql):
        return True
    return not all(map(_HARMLESS.fullmatch, _BEFORE_BRACKET.findall(sql)))


def request_id_from(header: str) -> str:
    """The value of X-Request-ID if it looks like an id, or else a new one."""
    return header if _REQUEST_ID.fullmatch(header) else uuid.uuid4().hex


def request_context(request_id: str, route: object) -> dict[str, Any]:
    """It has the route's pattern and not the path, which may hold a token."""
    return {"requestId": request_id} | ({} if route is None else {"route": str(route)[:_LONGEST_ROUTE]})


def _document(context: Mapping[str, Any]) -> str | None:
    """None if it is too long."""
    encoded = exact_json.encode(dict(context)) if context else b""
    return encoded.decode() if len(encoded) <= MAX_CONTEXT_BYTES else None


@contextmanager
def _unwatched() -> Iterator[None]:
    token = _is_attributing.set(True)
    try:
        yield
    finally:
        _is_attributing.reset(token)
