import subprocess
import sys
import tomllib
from pathlib import Path

from psycopg.conninfo import make_conninfo

from tests.support.django_projects import child_environment

TESTS = """
import os, sys
import psycopg, pytest
from rowcast.api import App, Harness, emit

app, calls = App(), []
app.on("tick.sent", name="note")(lambda event: calls.append(event.data["n"]))

@app.on("tick.failed")
def fail(event):
    raise KeyError

@pytest.fixture
def db():
    with psycopg.connect(os.environ["ROWCAST_DATABASE_URL"], autocommit=True) as connection:
        yield connection

def test_leaves_a_retry_and_an_unmatched_event(rowcast, db):
    emit(db, "tick.failed")
    rowcast.drain(check=False)
    Harness(os.environ["ROWCAST_DATABASE_URL"])
    assert db.execute("select count(*) from rowcast.deliveries").fetchone() == (1,)
    emit(db, "tick.sent", {"n": 1})

def test_starts_clean(rowcast, db):
    emit(db, "tick.sent", {"n": 2})
    rowcast.skip_waits()
    rowcast.drain()
    assert calls == [2]
    assert db.execute("select count(*) from rowcast.events").fetchone() == (1,)
    assert "django" not in sys.modules

def test_spares_a_database_that_is_not_for_tests(request, monkeypatch):
    monkeypatch.setenv("ROWCAST_DATABASE_URL", os.environ["REAL_URL"])
    with pytest.raises(pytest.fail.Exception, match="needs a test database"):
        request.getfixturevalue("rowcast")
"""


def test_each_test_starts_clean_without_django(tmp_path, database_url):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    (plugin,) = project["entry-points"]["pytest11"].values()
    (tmp_path / "test_ticks.py").write_text(TESTS)
    environment = child_environment(
        ROWCAST_DATABASE_URL=database_url,
        ROWCAST_APP="test_ticks:app",
        REAL_URL=make_conninfo(database_url, dbname="contests"),
    )
    command = [sys.executable, "-m", "pytest", "-q", "-p", plugin]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "3 passed" in result.stdout, result.stdout + result.stderr
