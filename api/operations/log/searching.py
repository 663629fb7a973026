"""The selectors that search the log by words, by who wrote, in which transaction, and when."""

import re
from typing import Annotated

from msgspec import Meta, field

from rowcast.adapters.postgres.log_search import Search
from rowcast.api.operations.base.inputs import Input, Timestamp
from rowcast.api.operations.base.positions import read_time
from rowcast.core.errors import InvalidInput
from rowcast.core.filters.text_search import compile_search

Words = Annotated[
    str,
    Meta(
        max_length=500,
        description="Words or quoted phrases, each of which some value must hold, in any case.",
    ),
]


class SearchSelectors(Input):
    search: Words | None = None
    actor: Annotated[str, Meta(description="The whole actor, such as user:42.")] | None = None
    transaction_id: Annotated[str, Meta(description="As events show it.")] | None = None
    from_: Annotated[Timestamp, Meta(description="Events that occurred at or after this time.")] | None = (
        field(name="from", default=None)
    )
    to: Annotated[Timestamp, Meta(description="Events that occurred before this time.")] | None = None


def search_of(selectors: SearchSelectors) -> Search:
    start = None if selectors.from_ is None else read_time(selectors.from_, "from")
    end = None if selectors.to is None else read_time(selectors.to, "to")
    if start and end and end < start:
        raise InvalidInput("to must not come before from.", field="to")
    given = selectors.transaction_id
    transaction_id = None if given is None else read_transaction_id(given, "transactionId")
    has_words = compile_search(selectors.search) if selectors.search else None
    return Search(selectors.actor, transaction_id, start, end, has_words)


def read_transaction_id(text: str, field: str) -> str:
    # Postgres would read a leading zero as octal, and some releases read any other text as 0.
    if not re.fullmatch("[0-9]{1,20}", text) or int(text) >= 2**64:
        raise InvalidInput(f"{field} must be a number, as an event's transactionId is.", field=field)
    return str(int(text))
