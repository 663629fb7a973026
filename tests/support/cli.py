"""Runs the real `rowcast` command as a process, in the test's folder and with the test's settings."""

import os
import re
import signal
import subprocess
import sys

import pytest

from rowcast.core.settings import connection_variable, single_settings
from tests.support.forking import run_forked
from tests.support.waiting import wait_for

MODULE = "rowcast.api.cli"
COMMAND = [sys.executable, "-m", MODULE]
# Python reads these as it starts, so a command that is given one can't be a fork of a running process.
READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
STARTING_ENVIRONMENT = dict(os.environ)


def environment_of(settings):
    """The variables that give these settings."""
    variables = {connection_variable(name): url for name, url in settings.connections.items()}
    for field in single_settings():
        if (value := getattr(settings, field.name)) != field.default:
            text = ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
            variables[f"ROWCAST_{field.name.upper()}"] = "forever" if value is None else text
    return variables


class Background:
    """A running command. `output` is all that it has printed so far, on both streams."""

    def __init__(self, process, log):
        self.process = process
        self._log = log

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for_output(self, pattern, timeout=60):
        """Gives the match of a regular expression."""

        def found():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"it ended without printing {pattern!r}:\n{self.output}"
            return match

        return wait_for(found, timeout)

    def stop(self, how=signal.SIGTERM):
        """Gives the exit status."""
        self.process.send_signal(how)
        return self.process.wait(60)


class Cli:
    """In `env`, a variable set to None is removed."""

    def __init__(self, folder, settings):
        self.folder = folder
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROWCAST_")}
        self.environment = inherited | environment_of(settings)
        self.started = []

    def __call__(self, *arguments, env=None, input="", status=0, cwd=None):
        """Gives the CompletedProcess, having asserted its exit status (None: any) and no traceback."""
        options = self._options(arguments, env, cwd) | {"input": input, "timeout": 100}
        if self._needs_new_interpreter(options["env"]):
            result = subprocess.run(**options, capture_output=True, text=True)
        else:
            result = run_forked(MODULE, options.pop("args")[len(COMMAND) :], **options)
        assert status in (None, result.returncode), (
            f"exit {result.returncode}:\n{result.stdout}{result.stderr}"
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def start(self, *arguments, env=None, cwd=None):
        """Runs in the background until the test ends."""
        log = self.folder / f"rowcast-{len(list(self.folder.glob('rowcast-*.log')))}.log"
        with log.open("wb") as file:
            process = subprocess.Popen(
                **self._options(arguments, env, cwd), stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )
        self.started.append(Background(process, log))
        return self.started[-1]

    def _needs_new_interpreter(self, variables):
        changed = variables.items() ^ STARTING_ENVIRONMENT.items()
        return any(name.startswith(READ_AT_START) for name, _ in changed)

    def _options(self, arguments, env, cwd):
        variables = {
            name: value for name, value in (self.environment | (env or {})).items() if value is not None
        }
        return {"args": [*COMMAND, *map(str, arguments)], "env": variables, "cwd": cwd or self.folder}


@pytest.fixture
def make_cli(tmp_path, settings):
    """`make_cli(settings=)`. What it has started is stopped when the test ends."""
    runners = []

    def make(settings=settings):
        runners.append(Cli(tmp_path, settings))
        return runners[-1]

    yield make
    for command in (command for runner in runners for command in runner.started):
        try:
            command.stop()
        finally:
            command.process.kill()


@pytest.fixture
def cli(make_cli):
    return make_cli()
