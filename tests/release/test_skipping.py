"""A test that the machine can't run is never passed over in silence."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import require_program

TESTS = """
import pytest
from tests.support.programs import not_installed

@pytest.mark.parametrize("package", ["nodejs", "chromium", "nodejs"])
def test_it(package):
    not_installed("It", package)
"""


def test_the_last_lines_name_what_was_skipped_and_the_command_that_installs_it(tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)
    printed = subprocess.check_output(
        [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "-p", "tests.support.programs"],
        cwd=tmp_path,
        env=os.environ | {"CI": "", "PYTHONPATH": str(Path(__file__).parents[2])},
        text=True,
    )
    assert printed.splitlines()[-4:-1] == [
        "Skipped 2: It is not installed (Debian package nodejs)",
        "Skipped 1: It is not installed (Debian package chromium)",
        "To install what is missing: sudo apt-get install chromium nodejs",
    ]


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_a_missing_program_is_a_failure_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="absent is not") as raised:
        require_program("absent")
    assert raised.type is outcome.Exception
