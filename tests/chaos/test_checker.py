import pytest

from tests.chaos.checker import Change, Request, Subscription, check, journal_faults

CREATED = Change("created", "north", 1, 700, 1)
UPDATED = Change("updated", "north", 1, 800, 2)
DELETED = Change("deleted", "north", 1, 800, 2)
NEIGHBOUR = Change("created", "north", 2, 900, 3)
TOO_SMALL = Change("created", "north", 3, 10, 4)
FOREIGN = Change("created", "south", 4, 900, 5)
ROLLED_BACK = Change("updated", "north", 2, 950, 6)
JOURNAL = [CREATED, UPDATED, DELETED, NEIGHBOUR, TOO_SMALL, FOREIGN]
ACCOUNTS = [change[1:] for change in (NEIGHBOUR, TOO_SMALL, FOREIGN)]
ORDERED = Subscription("test", "north", least_amount=500, ordered=True)


def sent(change, **differences):
    return Request(change, f"delivery of {change}", f"event of {change}", True)._replace(**differences)


PERFECT = [sent(NEIGHBOUR), sent(CREATED), sent(UPDATED), sent(DELETED)]


def test_repeats_and_refusals_are_counted_and_are_no_fault():
    requests = [sent(NEIGHBOUR, accepted=False), *PERFECT, sent(DELETED), sent(NEIGHBOUR)]
    verdict = check(ORDERED, JOURNAL, requests)
    assert (verdict.owed, verdict.requests, verdict.repeats, verdict.faults) == (4, 7, 2, {})


@pytest.mark.parametrize(
    ("requests", "faults"),
    [
        (PERFECT[1:], {"lost": [NEIGHBOUR]}),
        ([sent(NEIGHBOUR, accepted=False), *PERFECT[1:]], {"lost": [NEIGHBOUR]}),
        ([*PERFECT, sent(ROLLED_BACK)], {"invented": [ROLLED_BACK]}),
        ([*PERFECT, sent(ROLLED_BACK, accepted=False)], {"invented": [ROLLED_BACK]}),
        ([*PERFECT, sent(TOO_SMALL)], {"invented": [TOO_SMALL]}),
        ([*PERFECT, sent(FOREIGN)], {"invented": [FOREIGN]}),
        (
            [sent(NEIGHBOUR._replace(amount=901)), *PERFECT[1:]],
            {"lost": [NEIGHBOUR], "invented": [NEIGHBOUR._replace(amount=901)]},
        ),
        ([sent(NEIGHBOUR, signed=False), *PERFECT[1:]], {"badly signed": [NEIGHBOUR]}),
        ([*PERFECT, sent(DELETED, webhook_id="new")], {"changed webhook-id": [DELETED]}),
        ([*PERFECT, sent(DELETED, event_id="new")], {"changed event id": [DELETED]}),
        ([sent(NEIGHBOUR, webhook_id=PERFECT[1].webhook_id), *PERFECT[1:]], {"shared webhook-id": [CREATED]}),
        ([*map(sent, (NEIGHBOUR, UPDATED, CREATED, DELETED))], {"out of order": [CREATED]}),
        ([*PERFECT, sent(UPDATED)], {"out of order": [UPDATED]}),
    ],
)
def test_each_kind_of_fault_is_found(requests, faults):
    assert check(ORDERED, JOURNAL, requests).faults == faults


def test_a_verb_that_was_not_asked_for_is_invented():
    subscription = Subscription("test", "north", verbs=("created", "deleted"), least_amount=500)
    assert check(subscription, JOURNAL, PERFECT).faults == {"invented": [UPDATED]}


def test_order_is_asked_only_of_ordered_subscriptions():
    assert not check(Subscription("test", "north", least_amount=500), JOURNAL, PERFECT[::-1]).faults


def test_a_thaw_excuses_only_a_repeat_that_comes_just_after_it():
    late_repeat = [*PERFECT, sent(UPDATED, at=101)]
    assert not check(ORDERED, JOURNAL, late_repeat, thaws=[100]).faults
    assert check(ORDERED, JOURNAL, late_repeat, thaws=[50, 102]).faults == {"out of order": [UPDATED]}
    late_first = [*map(sent, (NEIGHBOUR, CREATED, DELETED)), sent(UPDATED, at=101)]
    assert check(ORDERED, JOURNAL, late_first, thaws=[100]).faults == {"out of order": [UPDATED]}


def test_a_commit_with_no_answer_may_go_either_way():
    assert not journal_faults(JOURNAL, ACCOUNTS, committed=[CREATED], undone=[])


@pytest.mark.parametrize(
    ("journal", "committed", "undone", "fault"),
    [
        (JOURNAL[1:], [], [], "1 changes that can't follow"),
        (JOURNAL[:-1], [], [], "1 rows that differ"),
        (JOURNAL, [ROLLED_BACK], [], "1 committed writes missing"),
        (JOURNAL, [], [UPDATED], "1 rolled-back writes present"),
    ],
)
def test_a_wrong_journal_is_found(journal, committed, undone, fault):
    (found,) = journal_faults(journal, ACCOUNTS, committed, undone)
    assert fault in found
