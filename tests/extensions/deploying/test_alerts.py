"""The Prometheus rules in examples/deploy."""

import re
import subprocess

import pytest

from tests.extensions.deploying.machine import EXAMPLES
from tests.support.programs import require_program

RULES = (EXAMPLES / "alerts.yml").read_text()


def test_promtool_accepts_them_and_each_fires_when_it_should():
    for arguments in ("check", "rules", "alerts.yml"), ("test", "rules", "alerts.test.yml"):
        subprocess.run([require_program("promtool"), *arguments], cwd=EXAMPLES, check=True)
    tested = re.findall(r"- alertname: (\w+)", (EXAMPLES / "alerts.test.yml").read_text())
    assert tested == re.findall(r"- alert: (\w+)", RULES)


@pytest.mark.parametrize("path", ["/metrics", "/metrics?totals=true"])
def test_every_metric_that_they_name_is_served(server, path):
    served = server.client(operator=True).get(path).raise_for_status().text
    named = set(re.findall(r"\browcast_\w+", RULES))
    assert named
    assert named - set(re.findall(r"(?m)^# TYPE (\w+)", served)) == set()
    subprocess.run([require_program("promtool"), "check", "metrics"], input=served, text=True, check=True)
