"""Applications depend on these names and signatures. Add to them, and change none."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import rowcast.api as api

PINNED = Path(__file__).with_name("public_api.txt")


def signature(call):
    """Without annotations, whose spelling differs between Python versions."""
    found = inspect.signature(call)
    bare = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    return str(inspect.Signature(bare))


def describe(name, value):
    if inspect.isfunction(value):
        yield name + signature(value)
    elif not inspect.isclass(value):
        yield name
    elif hasattr(value, "__struct_fields__"):
        yield name + signature(value)
    else:
        yield name + signature(value.__init__)
        for member, method in inspect.getmembers(value, inspect.isfunction):
            if not member.startswith("_"):
                yield f"{name}.{member}{signature(method)}"


def public_api():
    # Settings has a page and tests of its own, and grows with every new setting.
    names = [name for name in api.__all__ if name != "Settings"]
    return [line for name in names for line in describe(name, getattr(api, name))]


def test_names_and_signatures_are_pinned():
    assert public_api() == PINNED.read_text().splitlines()
    assert api.Settings.__name__ == "Settings"


def test_each_name_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    assert [name for name in api.__all__ if not re.search(rf"\b{name}\b", manual)] == []


def test_a_receiver_and_an_apps_declarations_load_no_server_or_driver():
    program = "import sys; from rowcast.api import verify, VerificationError, App, Event; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "rowcast.core.webhooks.signing" in loaded
    assert not {"psycopg", "litestar", "uvicorn", "procrastinate", "httpx"} & set(loaded)
