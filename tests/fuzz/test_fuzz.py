from itertools import islice

import pytest

from tests.fuzz.mutation import TARGETS, fuzz

INPUTS = 1500


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_seeded_run_finds_no_fault(target):
    accepted = sum(islice(fuzz(target, seed=0), INPUTS))
    # A run that is all refusals, or has none, would test only half of the parser.
    assert INPUTS * 0.02 < accepted < INPUTS * 0.98
