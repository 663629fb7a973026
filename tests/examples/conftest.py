import runpy
from pathlib import Path

import pytest

from rowcast.api import Harness

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def install(db, cli, settings):
    """Sets an example up as its README does, and gives a harness with its app."""

    def run(name, **variables):
        folder = EXAMPLES / name
        db.execute((folder / "schema.sql").read_text())
        cli("apply", "rowcast.toml", cwd=folder, env=variables)
        return Harness(settings, runpy.run_path(str(folder / "app.py"))["app"])

    return run
