"""Which of a subscription's columns its kind of target uses, and who may save it."""

from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.api.operations.base.context import Caller
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.core.errors import Forbidden, InvalidInput


def foreign_columns(kinds: TargetKinds, kind_name: str) -> dict[str, str]:
    """The columns that only other kinds use, each with the name of its field."""
    own = kinds[kind_name].columns
    return {name: field for kind in kinds.values() for name, field in kind.columns.items() if name not in own}


def check_kind_fits(kinds: TargetKinds, columns: Columns, defaults: Columns) -> None:
    kind_name = columns["target_kind"]
    for name, field in foreign_columns(kinds, kind_name).items():
        if columns[name] != defaults[name]:
            raise InvalidInput(f"A target of the kind {kind_name} takes no {field}.", field=field)
    if kinds[kind_name].needs_operator and columns["public"]:
        raise InvalidInput(f"A public subscription can't have a {kind_name} target.", field="target.kind")


def check_may_save(caller: Caller, kinds: TargetKinds, *kind_names: str) -> None:
    for kind_name in kind_names:
        if kinds[kind_name].needs_operator and not caller.is_operator:
            raise Forbidden(f"Only an operator token can create or edit a {kind_name} target.")
