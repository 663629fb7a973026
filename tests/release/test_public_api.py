"""Each public Python name is documented and cheap to import. test_surface.py pins their signatures."""

import re
import subprocess
import sys
from pathlib import Path

import rowcast.api as api


def test_each_name_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    assert [name for name in api.__all__ if not re.search(rf"\b{name}\b", manual)] == []


def test_a_receiver_and_an_apps_declarations_load_no_server_or_driver():
    program = "import sys; from rowcast.api import verify, VerificationError, App, Event; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "rowcast.core.webhooks.signing" in loaded
    assert not {"psycopg", "litestar", "uvicorn", "procrastinate", "httpx"} & set(loaded)
