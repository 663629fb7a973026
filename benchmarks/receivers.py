"""The receivers, and the count of what reached them. Every figure for deliveries comes from their log."""

import os
import shutil
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme

from benchmarks.processes import running, wait_until
from rowcast.core.errors import Unavailable

# With no news for this long, what has not arrived counts as lost.
PATIENCE_SECONDS = 30
NGINX_CONFIGURATION = """
daemon off;
master_process off;
pid {folder}/nginx.pid;
events {{ worker_connections 16384; }}
http {{
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    keepalive_requests 100000000;
    log_format receipts '$msec $http_webhook_id';
    server {{
        listen 127.0.0.1:{port} backlog=4096;
        listen 127.0.0.1:{tls_port} ssl;
        ssl_certificate {folder}/server.pem;
        ssl_certificate_key {folder}/server.pem;
        access_log {log} receipts buffer=64k flush=10ms;
        return 204;
    }}
}}
"""


@dataclass
class Receipts:
    """When each `webhook-id` first arrived."""

    arrived_at: dict[str, float]
    repeats: int

    @classmethod
    def parse(cls, log: str) -> "Receipts":
        lines = [line.split() for line in log.splitlines()]
        arrived_at = {delivery_id: float(moment) for moment, delivery_id in reversed(lines)}
        return cls(arrived_at, len(lines) - len(arrived_at))


@dataclass
class Receivers:
    log: Path
    url: str
    tls_url: str
    slow_url: str
    ca_file: Path

    def forget(self) -> None:
        os.truncate(self.log, 0)

    def receipts(self) -> Receipts:
        return Receipts.parse(self.log.read_text().rpartition("\n")[0])

    def wait_for(self, requests: int) -> None:
        seen, news_at = 0, time.monotonic()
        with self.log.open("rb") as log:
            while seen < requests and time.monotonic() - news_at < PATIENCE_SECONDS:
                time.sleep(0.01)
                if lines := log.read().count(b"\n"):
                    seen, news_at = seen + lines, time.monotonic()


@contextmanager
def open_receivers(folder: Path) -> Iterator[Receivers]:
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not nginx:
        raise Unavailable("The benchmarks need nginx: install Debian's nginx-light, or conda-forge's nginx.")
    port, tls_port, slow_port = ports = _free_ports(3)
    log, authority = folder / "receipts.log", trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    configuration = folder / "nginx.conf"
    configuration.write_text(NGINX_CONFIGURATION.format(folder=folder, log=log, port=port, tls_port=tls_port))
    with (
        running([nginx, "-c", configuration, "-e", folder / "nginx.log"], folder / "nginx.log"),
        running([sys.executable, "-m", "benchmarks.slow_receiver", str(slow_port)], log),
    ):
        wait_until(lambda: all(map(_is_open, ports)), "the receivers to start", 30)
        urls = [
            f"http://127.0.0.1:{port}/",
            f"https://127.0.0.1:{tls_port}/",
            f"http://127.0.0.1:{slow_port}/",
        ]
        yield Receivers(log, urls[0], urls[1], urls[2], folder / "ca.pem")


def _free_ports(count: int) -> list[int]:
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listener.getsockname()[1] for listener in listeners]
    for listener in listeners:
        listener.close()
    return ports


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
