"""The rules of docs/events.md on diffs and bounding, in plain Python."""

import json

ROOM = 32767
LEVELS = 64
MARKER = {"_truncated": True}


def size(value):
    return len(json.dumps(value, ensure_ascii=False).encode())


def same(a, b):
    """Deep JSON equality, in which true is not 1."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    return isinstance(a, bool) == isinstance(b, bool) and a == b


def cut(value, entries, characters, levels=LEVELS):
    if isinstance(value, str):
        return value[:characters]
    if not isinstance(value, list | dict) or not value:
        return value
    if levels == 0:
        return "[truncated]"
    if isinstance(value, list):
        return [cut(member, entries, characters, levels - 1) for member in value[:entries]]
    return {key: cut(member, entries, characters, levels - 1) for key, member in value.items()}


def bound(data, previous):
    """Cuts the largest field by one step, until the event fits."""
    wholes = [data, previous]
    steps = {
        (side, key): [cut(value, *limits, LEVELS - 1) for limits in [(None, None), (25, 1000), (5, 200)]]
        for side, whole in enumerate(wholes)
        for key, value in whole.items()
    }
    sizes = {(side, key): size({key: left[0]}) for (side, key), left in steps.items()}
    while True:
        kept = [{key: left[0] for (s, key), left in steps.items() if s == side and left} for side in (0, 1)]
        if not all(steps.values()):
            kept = [kept[0] | MARKER, kept[1] | MARKER if previous else {}]
        # The sum of the fields is a lower bound that is quick to check.
        if sum(sizes.values()) <= ROOM and sum(map(size, kept)) <= ROOM:
            return *kept, kept != wholes
        largest = max(sizes, key=lambda field: (sizes[field], field))
        steps[largest].pop(0)
        sizes[largest] = size({largest[1]: steps[largest][0]}) if steps[largest] else 0


def update_event(old, new, *, exclude=(), redact=(), ignore=()):
    """(data, previous, truncated, changed), or None for an update that records nothing."""
    changed = sorted(name for name in new if name not in exclude and not same(old[name], new[name]))
    if set(changed) <= set(ignore):
        return None

    def show(row, names):
        return {
            name: "[redacted]" if name in redact and row[name] is not None else row[name] for name in names
        }

    return *bound(show(new, new.keys() - set(exclude)), show(old, changed)), changed
