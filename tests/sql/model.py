"""The rules of docs/events.md on diffs and bounding, in plain Python."""

import json

ROOM = 32767
LEVELS = 64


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
    for limits in [(None, None), (25, 1000), (5, 200)]:
        attempt = cut(data, *limits), cut(previous, *limits)
        if sum(map(size, attempt)) <= ROOM:
            return *attempt, attempt != (data, previous)

    marker = {"_truncated": True}
    fields = [
        (size({key: cut(value, 0, 200)}), key, side, cut(value, 0, 200))
        for side, whole in enumerate([data, previous])
        for key, value in whole.items()
        if not isinstance(value, list | dict)
    ]
    kept, room = [{}, {}], ROOM - 2 * size(marker)
    for field_size, key, side, value in sorted(fields):
        room -= field_size
        if room >= 0:
            kept[side][key] = value
    return kept[0] | marker, kept[1] | marker if previous else {}, True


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
