"""The Ruby that the portal gives customers. Its other samples are run with the portal's own tests."""

import json
import re
import subprocess

from rowcast.api.portal.pages import FOLDER
from tests.support.programs import require_program


def test_the_ruby_sample_accepts_a_real_request_and_no_other(api, receiver):
    sample = re.search(r"(?s)Ruby: `(.*?)`", (FOLDER / "js/views/verifying.js").read_text())[1]
    new = {"name": "Café", "topics": ["*"], "target": {"url": receiver.url}}
    saved = api.post("/api/subscriptions", json=new).json()
    api.post(f"/api/subscriptions/{saved['id']}/rotate-secret", json={}).raise_for_status()
    api.post(f"/api/subscriptions/{saved['id']}/test").raise_for_status()
    (request,) = receiver.requests
    body, headers, secret = request.body.decode(), request.headers, saved["target"]["standardSecret"]
    cases = [
        (body, headers, secret),
        (body + " ", headers, secret),
        (body, {}, secret),
        (body, headers, "whsec_AAAA"),
    ]

    code = f"{sample}\nputs JSON.parse(ARGV[0]).map {{ |given| verify(*given) }}.to_json"
    printed = subprocess.check_output([require_program("ruby"), "-rjson", "-e", code, json.dumps(cases)])
    assert json.loads(printed) == [True, False, False, False]
