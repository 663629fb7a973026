"""Subscriptions with `allStores`: rows with a null store_id, which only operators see.

An operator reaches one by its id from any store. It is listed, with its deliveries and echoes, in `default`.
"""

from rowcast.api.operations.base.context import Context
from rowcast.core.errors import Forbidden, InvalidInput
from rowcast.core.events.event import DEFAULT_STORE


def lists_all_stores(context: Context) -> bool:
    return context.caller.is_operator and context.store_id == DEFAULT_STORE


def check_may_serve_all_stores(context: Context) -> None:
    if not context.caller.is_operator:
        raise Forbidden("`allStores` needs an operator token.", field="allStores")
    if context.store_id != DEFAULT_STORE:
        raise InvalidInput("A subscription with `allStores` names no store.", field="allStores")
