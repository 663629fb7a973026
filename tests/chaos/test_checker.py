import pytest

from tests.chaos.checker import (
    Change,
    LoggedEvent,
    Pause,
    Request,
    Subscription,
    Timing,
    check,
    check_log,
    journal_faults,
)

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


@pytest.mark.parametrize(
    ("commit", "if_sent", "if_not_sent"),
    [
        ((8, 9), set(), {"lost"}),
        ((9, 10.5), set(), set()),
        ((10.5, 12), set(), set()),
        ((12, 13), {"sent despite a pause"}, set()),
        ((19, 20.5), set(), set()),
        ((20.5, 22), set(), set()),
        ((22, 23), set(), {"lost"}),
        # A COMMIT that got no answer may have taken effect at any later time.
        ((8,), set(), set()),
        ((12,), set(), set()),
        ((22,), set(), {"lost"}),
    ],
)
def test_a_pause_is_judged_only_by_commits_that_surely_fell_on_one_side(commit, if_sent, if_not_sent):
    def faults(requests, catch_up):
        # The second pause comes much later, and catching up on it excuses nothing about the first.
        pauses = [Pause(10, 11, 20, 21, catch_up), Pause(50, 51, 60, 61, True)]
        timings = {CREATED: Timing(0, *commit)}
        return check(ORDERED, [CREATED], requests, pauses=pauses, timings=timings).faults.keys()

    assert faults([sent(CREATED)], catch_up=False) == if_sent
    assert faults([], catch_up=False) == if_not_sent
    assert not faults([sent(CREATED)], catch_up=True)
    assert faults([], catch_up=True) == {"lost"}


def judge_concurrency(*spans, thaws=()):
    requests = [sent(CREATED, at=start, answered_at=end, worker=worker) for start, end, worker in spans]
    return check(Subscription("test", "north", max_concurrency=2), [CREATED], requests, thaws)


def test_requests_in_flight_are_counted_across_workers():
    within = judge_concurrency((1, 3, "a"), (2, 5, "b"), (3, 5, "b"))
    assert (within.faults, within.most_in_flight, within.shared) == ({}, 2, 1)
    assert judge_concurrency((1, 4, "a"), (2, 5, "b"), (3, 5, "b")).faults == {
        "over maxConcurrency": [CREATED]
    }


def test_a_request_whose_sender_was_killed_is_not_in_flight():
    assert not judge_concurrency((1, None, "a"), (2, 5, "b"), (3, 5, "b")).faults


def test_a_thaw_excuses_one_more_allowance_for_a_moment():
    assert not judge_concurrency(*[(101, 102, "a")] * 4, thaws=[100]).faults
    assert judge_concurrency(*[(101, 102, "a")] * 5, thaws=[100]).faults
    assert judge_concurrency(*[(101, 102, "a")] * 3, thaws=[50]).faults


# Account 1 is created and then moved south, and account 2 is written north in the transaction of that move.
MOVED_OUT = Change("deleted", "north", 1, 700, 1)
MOVED_IN = Change("created", "south", 1, 700, 7)
TIMINGS = {
    CREATED: Timing(1, 2, 3),
    MOVED_OUT: Timing(4, 6, 7),
    MOVED_IN: Timing(4, 6, 7),
    NEIGHBOUR: Timing(5, 6, 7),
    TOO_SMALL: Timing(8, 9, 10),
    # A long transaction, which overlaps all the others.
    FOREIGN: Timing(0, 11, 12),
}


def log_faults(changes, requests=()):
    events = [LoggedEvent(str(number), change) for number, change in enumerate(changes)]
    return check_log(list(TIMINGS), TIMINGS, events, requests)


@pytest.mark.parametrize(
    ("changes", "faults"),
    [
        ([CREATED, MOVED_OUT, MOVED_IN, NEIGHBOUR, TOO_SMALL, FOREIGN], {}),
        ([FOREIGN, CREATED, MOVED_OUT, NEIGHBOUR, TOO_SMALL, MOVED_IN], {}),
        ([CREATED, MOVED_OUT, MOVED_IN, NEIGHBOUR, TOO_SMALL], {"missed by the cursor": [FOREIGN]}),
        ([*TIMINGS, ROLLED_BACK], {"invented": [ROLLED_BACK]}),
        ([*TIMINGS, FOREIGN], {"logged twice": [FOREIGN]}),
        (
            [CREATED, MOVED_IN, MOVED_OUT, NEIGHBOUR, TOO_SMALL, FOREIGN],
            {"out of their row's order": [MOVED_OUT]},
        ),
        (
            [CREATED, MOVED_OUT, MOVED_IN, TOO_SMALL, NEIGHBOUR, FOREIGN],
            {"out of their store's order": [NEIGHBOUR]},
        ),
        (
            [CREATED, NEIGHBOUR, MOVED_OUT, MOVED_IN, TOO_SMALL, FOREIGN],
            {"out of their store's order": [MOVED_OUT]},
        ),
    ],
)
def test_each_kind_of_fault_in_the_log_is_found(changes, faults):
    assert log_faults(changes) == faults


def test_a_request_must_carry_the_id_that_its_event_has_in_the_log():
    assert not log_faults(TIMINGS, [sent(CREATED, event_id="0")])
    assert log_faults(TIMINGS, [sent(CREATED, event_id="1")]) == {"sent under another event id": [CREATED]}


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
