"""What tests need from the machine. A missing part fails them in CI, and elsewhere skips them aloud."""

import os
import re
import shutil
from collections import Counter

import pytest

DEBIAN_PACKAGES = {
    "nginx": "nginx-light",
    "node": "nodejs",
    "promtool": "prometheus",
    "systemd-analyze": "systemd",
}


def require_program(name, *other_names):
    """Gives the path of the first of these programs that is installed."""
    # Debian keeps servers off an ordinary user's PATH.
    folders = f"{os.environ['PATH']}:/usr/sbin"
    for each in (name, *other_names):
        if path := shutil.which(each, path=folders):
            return path
    return not_installed(name, DEBIAN_PACKAGES.get(name, name))


def not_installed(what, package):
    """Ends the test, because `what` is missing and the Debian package `package` would supply it."""
    __tracebackhide__ = True
    reason = f"{what} is not installed (Debian package {package})"
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter):
    yield
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.most_common():
        terminalreporter.line(f"Skipped {count}: {reason}", yellow=True)
    if packages := sorted(set(re.findall(r"\(Debian package (\S+)\)", "\n".join(reasons)))):
        terminalreporter.line(f"To install what is missing: sudo apt-get install {' '.join(packages)}")
