"""What a public subscription may not have, whoever saves it, as it is a stranger's."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext

from msgspec import to_builtins

from rowcast.api.operations.base.context import Caller, Context
from rowcast.api.operations.base.counting import counted
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.core.errors import Forbidden, InvalidInput
from rowcast.core.manifest import camel_case
from rowcast.core.webhooks.request_headers import secret_names

MOST_IN_A_STORE = 20
MOST_IN_FLIGHT = 32
# Nothing is ever filled in to these. Every other column is searched, so that a new one is covered.
_LITERAL_COLUMNS = frozenset({"name", "filter", "secret", "bearer", "stored_forms"})


def is_public(caller: Caller, wanted: bool | None) -> bool:
    """Whether a new subscription is public, given what its creator asked for."""
    if caller.is_portal and wanted is False:
        raise Forbidden("A portal token can create only public subscriptions.", field="public")
    return caller.is_portal or bool(wanted)


def check_public_limits(new: Columns) -> None:
    if new.get("format", "cloudevents") != "cloudevents":
        raise InvalidInput("A public subscription's format is cloudevents.", field="format")
    if new.get("bus_topic") is not None:
        raise InvalidInput("A public subscription takes no busTopic.", field="busTopic")
    if new.get("delete_old_keys"):
        message = "A public subscription takes no deleteOldKeys, as a table's key is private."
        raise InvalidInput(message, field="deleteOldKeys")
    if new.get("max_concurrency", 0) > MOST_IN_FLIGHT:
        message = f"A public subscription can have at most {MOST_IN_FLIGHT} requests in flight."
        raise InvalidInput(message, field="maxConcurrency")
    for name in sorted(new.keys() - _LITERAL_COLUMNS):
        for field, text in _texts(to_builtins(new[name]), camel_case(name)):
            if secret_names({field: text}):
                raise InvalidInput("A public subscription can't use named secrets.", field=field)


def counted_as_test(context: Context) -> AbstractContextManager[None]:
    """A test event is sent by the API's process, so no subscription's `maxConcurrency` limits it."""
    if not context.caller.is_portal:
        return nullcontext()
    refusal = f"{MOST_IN_FLIGHT} test events are waiting for an answer. Try again when they have ended."
    return counted(context.runtime.portal_tests, context.store_id, MOST_IN_FLIGHT, refusal)


def _texts(value: object, field: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, dict):
        for name, member in value.items():
            yield from _texts(member, f"{field}.{name}")
    elif isinstance(value, list | tuple):
        for index, member in enumerate(value):
            yield from _texts(member, f"{field}[{index}]")
