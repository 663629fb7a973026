"""Runs the receivers of docs/verifying.md, straight from the page."""

import json
import re
import subprocess
import time
from pathlib import Path

import pytest

from rowcast.core.webhooks.signing import new_secret, signing_key, standard_secret, webhook_signature
from tests.support.programs import require_program

PAGE = Path(__file__).parents[3] / "docs" / "verifying.md"
BODY = '{"type": "order.updated", "data": {"object": {"name": "Zoë 日本"}}}'
NODE_DRIVER = """
for (const [body, headers, secret] of JSON.parse(process.argv[1])) {
  try { console.log(verify(Buffer.from(body), headers, secret).data.object.name); }
  catch { console.log("refused"); }
}
"""


def snippet(language):
    """The page's first block in that language, which is the whole receiver."""
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[0]


@pytest.fixture
def requests():
    """Three good requests, then six bad ones."""
    old, new = new_secret(), new_secret()

    def signed(age=0):
        at = int(time.time()) - age
        signature = webhook_signature([signing_key(new), signing_key(old)], "D1", at, BODY.encode())
        return {"webhook-id": "D1", "webhook-timestamp": str(at), "webhook-signature": signature}

    return [
        *((BODY, signed(), secret) for secret in (new, old, standard_secret(new))),
        (BODY + " ", signed(), new),
        (BODY, signed(), new_secret()),
        (BODY, signed(age=600), new),
        (BODY, signed(age=-600), new),
        (BODY, signed() | {"webhook-signature": "v1,short"}, new),
        (BODY, {}, new),
    ]


def test_the_python_receiver_takes_only_good_requests(requests, capsys):
    names = {}
    exec(snippet("python"), names)
    statuses = [names["receive"](body.encode(), headers, secret) for body, headers, secret in requests]
    assert statuses == [204] * 3 + [401] * 6
    assert capsys.readouterr().out.count("Zoë 日本") == 3


def test_the_node_receiver_takes_only_good_requests(requests):
    node = require_program("node")
    command = [node, "--input-type=module", "-e", snippet("js") + NODE_DRIVER, json.dumps(requests)]
    output = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    assert output.splitlines() == ["Zoë 日本"] * 3 + ["refused"] * 6
