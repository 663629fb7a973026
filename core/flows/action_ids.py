"""The ids of a flow's actions.

If an edit has any ids, every action is stored with one. If it has none, none are stored, and `with_ids`
derives them from the actions' fields on each read. A derived id changes whenever its action does, so code
that compares actions across an edit asks `has_ids` before it relies on them.
"""

from collections.abc import Sequence
from hashlib import blake2b

from msgspec import UNSET
from msgspec.structs import replace

from rowcast.core import exact_json
from rowcast.core.flows.shapes import Action, HttpAction


def has_ids(actions: Sequence[Action]) -> bool:
    return any(action.id for action in actions)


def with_ids(actions: Sequence[Action]) -> list[Action]:
    """Gives each action that lacks an id one made from its fields, so that every reader finds the same."""
    taken = {action.id for action in actions}
    identified = []
    for action in actions:
        if action.id is None:
            id = _digest(exact_json.encode(without_bearer(action)))
            while id in taken:
                id = _digest(id.encode())
            taken.add(id)
            action = replace(action, id=id)
        identified.append(action)
    return identified


def without_bearer(action: Action) -> Action:
    return replace(action, bearer=UNSET, bearer_set=UNSET) if isinstance(action, HttpAction) else action


def _digest(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()
