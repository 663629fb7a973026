"""What an edit of a flow's actions carries over: bearers, and the place of a run that is retried."""

from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from msgspec import UNSET
from msgspec.structs import replace

from rowcast.core.errors import InvalidInput
from rowcast.core.flows.shapes import Action, HttpAction, Tag, listed

_LIKENESSES: tuple[Callable[[int, HttpAction], object], ...] = (
    lambda index, action: (index, action.url),
    lambda index, action: action.url,
    lambda index, action: (action.type, _host(action)),
    lambda index, action: (action.type, index),
)


def without_bearer(action: Action) -> Action:
    return replace(action, bearer=UNSET, bearer_set=UNSET) if isinstance(action, HttpAction) else action


def as_shown(action: Action) -> Action:
    return (
        replace(action, bearer=UNSET, bearer_set=bool(action.bearer))
        if isinstance(action, HttpAction)
        else action
    )


def tidied(action: Action) -> Action:
    """As it is saved: tags in lists, and no space or line break that was pasted around a URL or a bearer."""
    if isinstance(action, Tag):
        return Tag(listed(action.add), listed(action.remove))
    if not isinstance(action, HttpAction):
        return action
    return replace(action, url=action.url.strip(), bearer=action.bearer and action.bearer.strip())


def with_kept_bearers(new: Sequence[Action], old: Sequence[Action]) -> list[Action]:
    """The actions to save. One that leaves its bearer out keeps that of the action that it stands for."""
    origins = _origins(new, old)
    kept: list[Action] = []
    for index, action in enumerate(new):
        if isinstance(action, HttpAction):
            bearer, origin = action.bearer, origins.get(index)
            if bearer is UNSET and origin and origin.bearer:
                if _host(origin) != _host(action):
                    raise _bearer_needed(index, "A saved bearer is never sent to another host.")
                bearer = origin.bearer
            if bearer is UNSET and action.bearer_set:
                raise _bearer_needed(index, "No bearer is saved for this URL.")
            action = replace(action, bearer=bearer or UNSET, bearer_set=UNSET)
        kept.append(action)
    return kept


def _origins(new: Sequence[Action], old: Sequence[Action]) -> dict[int, HttpAction]:
    """Pairs requests, in their order: by URL, then by host, and then those that stand in the same place."""
    unpaired = {index: action for index, action in enumerate(old) if isinstance(action, HttpAction)}
    origins: dict[int, HttpAction] = {}
    for likeness in _LIKENESSES:
        for index, action in enumerate(new):
            if isinstance(action, HttpAction) and index not in origins:
                wanted = likeness(index, action)
                alike = [at for at, other in unpaired.items() if likeness(at, other) == wanted]
                if alike:
                    origins[index] = unpaired.pop(alike[0])
    return origins


def _host(action: HttpAction) -> str | None:
    return urlsplit(action.url).hostname


def _bearer_needed(index: int, reason: str) -> InvalidInput:
    field = f"actions[{index}].bearer"
    return InvalidInput(f"{field}: {reason} Give the bearer, or null for none.", field=field)


def still_to_do(pinned: Sequence[Action], finished: int, current: Sequence[Action]) -> list[Action] | None:
    """The current actions less those that a run has finished, or None if those can't be told.

    A finished action is known by being unchanged, or else by its place among as many actions of its type.
    """
    left = dict(enumerate(current))
    changed = []
    for index, action in enumerate(pinned[:finished]):
        if same := [at for at, other in left.items() if without_bearer(other) == action]:
            del left[same[0]]
        else:
            changed.append(index)
    for index in changed:
        before = [at for at, other in enumerate(pinned) if other.type == pinned[index].type]
        after = [at for at, other in enumerate(current) if other.type == pinned[index].type]
        if len(before) == len(after) and after[before.index(index)] in left:
            del left[after[before.index(index)]]
        elif left.keys() & after:
            return None
    return list(left.values())
