"""What the checker must know of batches, and of updates that were merged.

A request that carries a batch is noted once for each of its events.
"""

from collections import defaultdict


def sent_as_themselves(changes):
    """Leaves out the updates that may be merged into the next change of their account."""
    following, kept = {}, []
    for change in reversed(changes):
        if not (change.verb == following.get(change.account) == "updated"):
            kept.append(change)
        following[change.account] = change.verb
    return kept


def check_merges(changes, requests):
    """Gives the changes that each sent one stands for besides itself, and the faults.

    An update's previous `write_id` says how far back it reaches. `changes` are all of its store's.
    """
    before, last = {}, {}
    for change in changes:
        before[change], last[change.account] = last.get(change.account), change

    merged, sent_in, faults = {}, {}, defaultdict(list)
    for change, previous_write_id in dict.fromkeys(
        (each.change, each.previous_write_id) for each in requests
    ):
        if change in merged:
            faults["merged anew after an attempt"].append(change)
        merged[change] = []
        earlier = before.get(change) if change.verb == "updated" else None
        while earlier and earlier.write_id != previous_write_id:
            if earlier.verb != "updated":
                faults["merged past another event"].append(change)
                break
            merged[change].append(earlier)
            earlier = before[earlier]
        for each in (change, *merged[change]):
            if sent_in.setdefault(each, change) != change:
                faults["sent in two deliveries"].append(each)
    return merged, faults


def behind_in_batches(accepted, places, is_excused):
    """Changes out of their account's order. Only those of its newest batch may be repeated."""
    newest, front, batch_of, seen = defaultdict(int), defaultdict(int), {}, set()
    for request in accepted:
        change, account = request.change, request.change.account
        if (place := places.get(change)) is None:
            continue
        if change not in seen:
            if place < newest[account]:
                yield change
        elif place < front[account] and not is_excused(request):
            yield change
        if batch_of.get(account) != request.webhook_id:
            batch_of[account], front[account] = request.webhook_id, max(front[account], place)
        newest[account] = max(newest[account], place)
        seen.add(change)
