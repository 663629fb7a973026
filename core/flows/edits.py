"""What an edit of a flow's actions carries over: their bearers, and what a run has finished.

If the edit has ids, they say which new action is which old one. Otherwise that is inferred from the fields.
"""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from msgspec import UNSET
from msgspec.structs import replace

from rowcast.core.errors import InvalidInput
from rowcast.core.events.ids import new_id
from rowcast.core.flows.action_ids import has_ids, with_ids, without_bearer
from rowcast.core.flows.shapes import Action, HttpAction, Tag, listed

# An old and a new action are paired if one of these gives the same for both. They are tried in order.
_PairingKey = Callable[[int, HttpAction], object]
_KEYS_WITH_IDS: tuple[_PairingKey, ...] = (lambda index, action: action.id,)
_KEYS_WITHOUT_IDS: tuple[_PairingKey, ...] = (
    lambda index, action: (index, action.url),
    lambda index, action: action.url,
    lambda index, action: (action.type, _host(action)),
    lambda index, action: (action.type, index),
)


def as_shown(actions: Sequence[Action]) -> list[Action]:
    """Stored actions as the API shows them: with ids, and with `bearerSet` in place of a bearer."""
    return [
        replace(action, bearer=UNSET, bearer_set=bool(action.bearer))
        if isinstance(action, HttpAction)
        else action
        for action in with_ids(actions)
    ]


def tidied(action: Action) -> Action:
    """The action as it is saved: tags in lists, and no whitespace around a URL or a bearer."""
    if isinstance(action, Tag):
        return replace(action, add=listed(action.add), remove=listed(action.remove))
    if not isinstance(action, HttpAction):
        return action
    return replace(action, url=action.url.strip(), bearer=action.bearer and action.bearer.strip())


def with_kept_bearers(new: Sequence[Action], old: Sequence[Action]) -> list[Action]:
    """The actions to save. One that leaves its bearer out keeps the bearer of its old version."""
    edit_has_ids = has_ids(new)
    if edit_has_ids:
        # These ids are random. One made from the fields could equal that of an action which was removed.
        new = [action if action.id else replace(action, id=new_id()) for action in new]
    old_versions = _old_versions(new, with_ids(old))
    kept: list[Action] = []
    for index, action in enumerate(new):
        if isinstance(action, HttpAction):
            bearer, old_version = action.bearer, old_versions.get(index)
            if bearer is UNSET and old_version and old_version.bearer:
                if _host(old_version) != _host(action):
                    raise _bearer_needed(index, "A saved bearer is never sent to another host.")
                bearer = old_version.bearer
            if bearer is UNSET and action.bearer_set:
                raise _bearer_needed(index, f"No bearer is saved for this {'id' if action.id else 'URL'}.")
            action = replace(action, bearer=bearer or UNSET, bearer_set=UNSET)
        kept.append(action)
    # Sending the same actions back, with or without their ids, changes nothing that is stored.
    same = with_ids(old) if edit_has_ids else [replace(action, id=None) for action in old]
    return list(old) if kept == same else kept


def _old_versions(new: Sequence[Action], old: Sequence[Action]) -> dict[int, HttpAction]:
    """The old HTTP action that each new one is an edit of, by the new one's index."""
    unpaired = {index: action for index, action in enumerate(old) if isinstance(action, HttpAction)}
    paired: dict[int, HttpAction] = {}
    for key in _KEYS_WITH_IDS if has_ids(new) else _KEYS_WITHOUT_IDS:
        for index, action in enumerate(new):
            if isinstance(action, HttpAction) and index not in paired:
                alike = [at for at, other in unpaired.items() if key(at, other) == key(index, action)]
                if alike:
                    paired[index] = unpaired.pop(alike[0])
    return paired


def _host(action: HttpAction) -> str | None:
    return urlsplit(action.url).hostname


def _bearer_needed(index: int, reason: str) -> InvalidInput:
    field = f"actions[{index}].bearer"
    return InvalidInput(f"{field}: {reason} Give the bearer, or null for none.", field=field)


def bearer_to_send(action: HttpAction, pinned: str | None, current: Sequence[Action]) -> str | None:
    """The bearer that the run began with, unless the flow has since replaced it for this action and URL."""
    bearers = [
        other.bearer or None
        for other in current
        if isinstance(other, HttpAction) and other.url == action.url and other.id in (None, action.id)
    ]
    return bearers[0] if bearers and pinned not in bearers else pinned


def still_to_do(pinned: Sequence[Action], finished: int, current: Sequence[Action]) -> list[Action] | None:
    """The flow's current actions, less the first `finished` of those that a run has pinned.

    A finished action is recognised by its id, or else by being unchanged. In a flow without ids it may also
    be recognised by its place among the actions of its type. The result is None if that is ambiguous.
    """
    pinned_ids = [action.id for action in with_ids(pinned)]
    left = {at: action for at, action in enumerate(current) if action.id not in pinned_ids[:finished]}
    changed = []
    for index, action in enumerate(pinned[:finished]):
        if any(other.id == pinned_ids[index] for other in current):
            continue
        unchanged = [
            at
            for at, other in left.items()
            if other.id not in pinned_ids and settings_of(other) == settings_of(action)
        ]
        if unchanged:
            del left[unchanged[0]]
        elif not has_ids(current):
            changed.append(index)
    for index in changed:
        before = [at for at, other in enumerate(pinned) if other.type == pinned[index].type]
        after = [at for at, other in enumerate(current) if other.type == pinned[index].type]
        if len(before) == len(after) and after[before.index(index)] in left:
            del left[after[before.index(index)]]
        elif left.keys() & after:
            return None
    return list(left.values())


def place_after_edit(
    pinned: Sequence[Action], finished: int, current: Sequence[Action], index: int
) -> int | None:
    """The index that the unfinished `pinned[index]` has once the run takes up the flow's current actions.

    Its new version is the one action that would no longer be to do if it were finished. None if it is gone.
    """
    with_it, without_it = still_to_do(pinned, index, current), still_to_do(pinned, index + 1, current)
    if with_it is None or without_it is None:
        return None
    for place, action in enumerate(still_to_do(pinned, finished, current) or [], finished):
        if any(action is other for other in with_it) and all(action is not other for other in without_it):
            return place
    return None


def settings_of(action: Action) -> Action:
    return replace(without_bearer(action), id=None)
