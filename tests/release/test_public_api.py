"""Each public Python name is documented and cheap to import. test_surface.py pins their signatures."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import rowcast.api as api
import rowcast.api.django as django_api


@pytest.mark.parametrize(("module", "page"), [(api, "python.md"), (django_api, "django.md")])
def test_each_name_is_in_the_manual(module, page):
    manual = (Path(__file__).parents[2] / "docs" / page).read_text()
    assert [name for name in module.__all__ if not re.search(rf"\b{name}\b", manual)] == []


def test_a_receiver_and_an_apps_declarations_load_no_server_or_driver():
    program = "import sys; from rowcast.api import verify, VerificationError, App, Event; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "rowcast.core.webhooks.signing" in loaded
    assert not {"psycopg", "litestar", "uvicorn", "procrastinate", "httpx"} & set(loaded)


def test_login_link_is_still_where_the_manual_of_release_1_0_had_it():
    from rowcast.api.operations.access import logins
    from rowcast.api.operations.logins import login_link

    assert login_link is logins.login_link
