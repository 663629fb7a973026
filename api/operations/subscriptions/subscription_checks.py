"""What a subscription must satisfy before it is saved, and who may save it."""

from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.targets.registry import subscription_kinds
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.subscriptions import public_limits, subscribers
from rowcast.api.operations.subscriptions.all_stores import check_may_serve_all_stores
from rowcast.api.operations.subscriptions.shapes import NewSubscription
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.api.operations.subscriptions.subscription_columns import columns_of, default_columns
from rowcast.core.errors import Conflict, Forbidden, InvalidInput
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.events.topics import check_topics
from rowcast.core.filters import compile_filter


def checked_draft(context: Context, new: NewSubscription) -> Columns:
    """The columns of a subscription that is not saved yet."""
    if new.all_stores:
        check_may_serve_all_stores(context)
    columns = columns_of(new)
    columns["public"] = public_limits.is_public(context.caller, new.public)
    if new.keep_responses is None:
        columns["keep_responses"] = columns["public"]
    check_may_save(context, new.target.kind)
    check_url_has_no_paths(columns["url"])
    check_columns(context, columns, columns)
    return columns


def check_may_save(context: Context, *kind_names: str) -> None:
    kinds = subscription_kinds(context.runtime.settings)
    for kind_name in kind_names:
        if kinds[kind_name].needs_operator and not context.caller.is_operator:
            raise Forbidden(f"Only an operator token can create or edit a {kind_name} target.")


def check_url_has_no_paths(url: str) -> None:
    if "{{" in url:
        raise InvalidInput(
            'A URL takes no {{…}}. Put that part in `requests`: [{"path": "/documents/{{resourceId}}"}].',
            field="target.url",
        )


def check_columns(context: Context, new: Columns, columns: Columns) -> None:
    """Checks the values in `new`. `columns` is the whole subscription as it would be saved."""
    if new.get("name") is not None:
        subscribers.checked_name(new["name"])
    if "topics" in new:
        check_topics(new["topics"])
    compile_filter(new.get("filter"))
    if new.get("bus_topic") is not None:
        check_bus_topic(new["bus_topic"], "busTopic")
    if columns["public"]:
        public_limits.check_public_limits(new)
    kinds = subscription_kinds(context.runtime.settings)
    _check_kind_fits(kinds, columns)
    kinds[columns["target_kind"]].check_fields(new, columns)


def check_connection(context: Context, columns: Columns) -> None:
    """Refuses if this process lacks the client or the setting that a saved broker target needs."""
    try:
        subscription_kinds(context.runtime.settings)[columns["target_kind"]].check_fields(columns, columns)
    except InvalidInput as error:
        raise Conflict(f"Nothing can be sent from this server. {error.message}") from None


def foreign_columns(kinds: TargetKinds, kind_name: str) -> dict[str, str]:
    """The columns that only other kinds use, each with the name of its field."""
    own = kinds[kind_name].columns
    return {name: field for kind in kinds.values() for name, field in kind.columns.items() if name not in own}


def _check_kind_fits(kinds: TargetKinds, columns: Columns) -> None:
    kind_name, defaults = columns["target_kind"], default_columns()
    for name, field in foreign_columns(kinds, kind_name).items():
        if columns[name] != defaults[name]:
            raise InvalidInput(f"A target of the kind {kind_name} takes no {field}.", field=field)
    if kinds[kind_name].needs_operator and columns["public"]:
        raise InvalidInput(f"A public subscription can't have a {kind_name} target.", field="target.kind")
