import json
import subprocess
import sys

PROGRAM = """
import logging, os
from rowcast.adapters.logs import configure_logging
from rowcast.core.settings import Settings
configure_logging(Settings.from_environment(os.environ))
"""


def logged(monkeypatch, code, log_format="json"):
    monkeypatch.setenv("ROWCAST_LOG_LEVEL", "debug")
    monkeypatch.setenv("ROWCAST_LOG_FORMAT", log_format)
    return subprocess.run(
        [sys.executable, "-c", PROGRAM + code], capture_output=True, text=True, check=True
    ).stderr


def test_extra_fields_are_kept_in_both_formats_on_one_line(monkeypatch):
    code = r"logging.getLogger('rowcast.x').info('Sent %s', 3, extra={'store': 'a\nb\x1b[31m', 'ms': 1.5})"
    line = json.loads(logged(monkeypatch, code))
    assert line.pop("time")
    assert line == {
        "level": "info",
        "logger": "rowcast.x",
        "message": "Sent 3",
        "store": "a\nb\x1b[31m",
        "ms": 1.5,
    }
    assert logged(monkeypatch, code, "text").endswith(" info    Sent 3 store=a\\nb\\x1b[31m ms=1.5\n")


def test_libraries_and_exceptions_leak_no_urls_arguments_or_passwords(monkeypatch, receiver):
    code = f"""
import asyncio, httpx, procrastinate, procrastinate.testing, psycopg_pool
httpx.post({receiver.url!r} + "?key=hunter2")

app = procrastinate.App(connector=procrastinate.testing.InMemoryConnector())
@app.task(name="fail")
async def fail(word):
    raise ValueError(word)
fail.defer(word="hunter2")
app.run_worker(wait=False)

with psycopg_pool.ConnectionPool("postgresql://me:hunter2%zz@127.0.0.1/x", min_size=1, open=True) as pool:
    try:
        pool.wait(0.3)
    except psycopg_pool.PoolTimeout:
        pass
"""
    output = logged(monkeypatch, code)
    assert "hunter2" not in output
    lines = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    assert any(line.get("exception") == "ValueError" and line["stack"] for line in lines)
    assert any(line["logger"] == "psycopg.pool" and "ProgrammingError" in line["message"] for line in lines)
