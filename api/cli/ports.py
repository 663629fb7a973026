"""The address that a command listens on."""

import errno
import socket
from collections.abc import Callable
from typing import Any

import click

from rowcast.core.errors import Unavailable

Command = Callable[..., Any]


def address_options(default_port: int) -> Callable[[Command], Command]:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 is every interface.")
    port = click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=default_port,
        show_default=True,
        metavar="PORT",
        help="0 is any free port.",
    )
    return lambda function: host(port(function))


def bind(host: str, port: int, port_option: str = "--port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Unavailable(
                f"Port {port} on {host} is in use. Choose another with {port_option}."
            ) from None
        reason = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise Unavailable(f"Can't listen on {host}, port {port}: {reason}.") from None


def url_of(listener: socket.socket) -> str:
    """A URL at which this machine reaches the socket."""
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
