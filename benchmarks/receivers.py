"""The receivers, and the count of what reached them. Every figure for deliveries comes from their log."""

import os
import shutil
import socket
import sys
import time
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import trustme

from benchmarks.processes import running, wait_until
from rowcast.adapters.open_files import raise_open_file_limit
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
    keepalive_timeout 1h;
    keepalive_requests 100000000;
    log_format receipts '$msec $http_webhook_id';
    server {{
        listen 127.0.0.1:{port} backlog=4096;
        listen 127.0.0.1:{tls_port} ssl backlog=4096;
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
    def parse(cls, log: str, only: Container[str] | None = None) -> "Receipts":
        lines = [line for line in map(str.split, log.splitlines()) if only is None or line[1] in only]
        arrived_at = {delivery_id: float(moment) for moment, delivery_id in reversed(lines)}
        return cls(arrived_at, len(lines) - len(arrived_at))


@dataclass
class Receiver:
    log: Path
    urls: list[str]
    _requests: int = field(default=0, init=False)
    _bytes_counted: int = field(default=0, init=False)

    def forget(self) -> None:
        os.truncate(self.log, 0)
        self._requests = self._bytes_counted = 0

    def requests(self) -> int:
        """How many have arrived, with repeats. It reads only what is new, so it is cheap to poll."""
        with self.log.open("rb") as log:
            log.seek(self._bytes_counted)
            news = log.read()
        self._bytes_counted += len(news)
        self._requests += news.count(b"\n")
        return self._requests

    def receipts(self, only: Container[str] | None = None) -> Receipts:
        # nginx holds its last lines back for 10 ms.
        time.sleep(0.05)
        return Receipts.parse(self.log.read_text().rpartition("\n")[0], only)

    def wait_for(self, requests: int) -> None:
        seen, news_at = self.requests(), time.monotonic()
        while seen < requests and time.monotonic() - news_at < PATIENCE_SECONDS:
            time.sleep(0.01)
            if (count := self.requests()) > seen:
                seen, news_at = count, time.monotonic()


@contextmanager
def open_nginx(folder: Path) -> Iterator[tuple[Receiver, Receiver]]:
    """The cheapest receiver, over HTTP and over HTTPS. The two share a log, and `ca.pem` signs the second."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not nginx:
        raise Unavailable("The benchmarks need nginx: install Debian's nginx-light, or conda-forge's nginx.")
    raise_open_file_limit()
    with _listening(2) as ports:
        port, tls_port = ports
    log, authority = folder / "receipts.log", trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    configuration = folder / "nginx.conf"
    configuration.write_text(NGINX_CONFIGURATION.format(folder=folder, log=log, port=port, tls_port=tls_port))
    with running([[nginx, "-c", configuration, "-e", folder / "nginx.log"]], folder / "nginx.log"):
        wait_until(lambda: log.exists() and all(map(_is_open, ports)), "nginx to start", 30)
        yield Receiver(log, _urls([port])), Receiver(log, [f"https://127.0.0.1:{tls_port}/"])


@contextmanager
def open_timed_receiver(folder: Path, delay: float = 0, ports: int = 1) -> Iterator[Receiver]:
    log = folder / "timed-receipts.log"
    log.write_bytes(b"")
    with running([[sys.executable, "-m", "benchmarks.timed_receiver", str(delay), str(ports)]], log):
        wait_until(lambda: log.read_text().endswith("\n"), "the receiver to start", 30)
        receiver = Receiver(log, _urls(list(map(int, log.read_text().split()))))
        receiver.forget()
        yield receiver


@contextmanager
def open_silent_endpoints(count: int) -> Iterator[list[str]]:
    """URLs that never answer: the kernel takes the connection and the request, and nobody reads them."""
    with _listening(count) as ports:
        yield _urls(ports)


@contextmanager
def _listening(count: int) -> Iterator[list[int]]:
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=4096)) for _ in range(count)
        ]
        yield [listener.getsockname()[1] for listener in listeners]


def _urls(ports: list[int]) -> list[str]:
    return [f"http://127.0.0.1:{port}/" for port in ports]


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
