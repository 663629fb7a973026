"""The files in examples/deploy, installed as docs/deploying.md says, but in a folder and on free ports.

Tests can't count on a running systemd, so `start` and `stop` do what a unit's lines tell systemd to do.
"""

import configparser
import os
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.brokers import free_port
from tests.support.cli import Background
from tests.support.waiting import wait_for

EXAMPLES = Path(__file__).parents[3] / "examples" / "deploy"
PORTS = {"serve": 8400, "portal": 8402, "worker": 8403, "https": 443}


class Machine:
    def __init__(self, folder, database_url):
        self.folder, self.running = folder, {}
        self.ports = {name: free_port() for name in PORTS}
        for file in EXAMPLES.iterdir():
            (folder / file.name).write_text(self._relocate(file.read_text()))
        (folder / "database-url").write_text(database_url)
        (folder / "encryption-keys").write_text(
            subprocess.check_output([Path(sys.prefix, "bin/rowcast"), "keys", "generate"], text=True)
        )
        # The tests' receivers are on loopback.
        with (folder / "rowcast.env").open("a") as file:
            file.write("ROWCAST_ALLOW_TARGETS=127.0.0.1\nROWCAST_PORTAL_ALLOW_TARGETS=127.0.0.1\n")

    def _relocate(self, text):
        https = self.ports["https"]
        for old, new in {
            "/opt/rowcast": sys.prefix,
            "/etc/rowcast": self.folder,
            "/var/log/nginx": self.folder,
            "listen 443": f"listen 127.0.0.1:{https}",
            # A browser takes any name under `localhost` for loopback.
            ".example.com;": ".localhost;",
            ".example.com": f".localhost:{https}",
        }.items():
            text = text.replace(old, str(new))
        for name in "serve", "portal", "worker":
            for before in "port ", "127.0.0.1:":
                text = text.replace(f"{before}{PORTS[name]}", f"{before}{self.ports[name]}")
        return text

    def unit_file(self, name):
        return self.folder / f"rowcast-{name}.service"

    def _service(self, name):
        unit = configparser.ConfigParser(interpolation=None)
        unit.read(self.unit_file(name))
        return unit["Service"]

    def _options(self, name):
        service = self._service(name)
        lines = Path(service["EnvironmentFile"]).read_text().splitlines()
        variables = dict(line.split("=", 1) for line in lines if not line.startswith("#"))
        return {"env": variables, "cwd": service["WorkingDirectory"], "stdin": subprocess.DEVNULL}

    def run(self, *arguments):
        """What a command prints with the units' settings."""
        program = Path(sys.prefix, "bin/rowcast")
        return subprocess.check_output([program, *arguments], **self._options("serve"), text=True).strip()

    def start(self, *names):
        for name in names:
            command, log = shlex.split(self._service(name)["ExecStart"]), self.folder / f"{name}.log"
            with log.open("wb") as file:
                options = self._options(name) | {"stdout": file, "stderr": file, "start_new_session": True}
                self.running[name] = Background(subprocess.Popen(command, **options), log)
        for name in names:
            wait_for(lambda name=name: self._is_ready(name), 90)

    def _is_ready(self, name):
        assert self.running[name].process.poll() is None, self.running[name].output
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{self.ports[name]}/readyz", trust_env=False).is_success

    def signal_to_stop(self, name):
        service = self._service(name)
        assert service["KillMode"] == "mixed", "only this mode signals the main process alone"
        self.running[name].process.send_signal(signal.Signals[service["KillSignal"]])

    def exit_status(self, name):
        return self.running[name].process.wait(int(self._service(name)["TimeoutStopSec"]))

    def kill_everything(self):
        for each in self.running.values():
            if each.process.poll() is None:
                os.killpg(each.process.pid, signal.SIGKILL)
                each.process.wait()
