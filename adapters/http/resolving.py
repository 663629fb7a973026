"""DNS look-ups. Results are cached briefly, and a slow look-up delays no other."""

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from time import monotonic

import msgspec

from rowcast.adapters.http.failures import is_out_of_files

# Gives a host's IP addresses, or raises OSError.
Resolver = Callable[[str], Awaitable[Sequence[str]]]

CACHE_SECONDS = 10.0
FAILURE_CACHE_SECONDS = 1.0


async def system_resolver(host: str) -> list[str]:
    # Each look-up gets a thread of its own. getaddrinfo can't be interrupted, so in a shared pool (uvloop's
    # has four threads) a few names whose servers never answer would hold up all the others. NameCache runs
    # one look-up at a time for each name, which bounds the number of threads.
    found: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            found.set_result([str(record[4][0]) for record in records])
        except Exception as error:
            found.set_exception(error)

    found.set_running_or_notify_cancel()
    threading.Thread(target=look_up, name="rowcast-dns", daemon=True).start()
    try:
        return await asyncio.wrap_future(found)
    except Exception:
        check_descriptors()
        raise


def check_descriptors() -> None:
    """Raises OSError if no socket can be opened. getaddrinfo may report that as an unknown name."""
    socket.socket().close()


class Resolution(msgspec.Struct, frozen=True):
    # Empty if the name didn't resolve.
    addresses: tuple[str, ...]
    expires: float


class NameCache:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._known: dict[str, Resolution] = {}
        self._pending: dict[str, asyncio.Task[Resolution]] = {}

    async def resolve(self, host: str) -> Resolution:
        """Raises OSError only if the process is out of file descriptors, which says nothing of the name."""
        known = self._known.get(host)
        if known and known.expires > monotonic():
            return known
        if host not in self._pending:
            self._pending[host] = asyncio.create_task(self._look_up(host))
        # One caller's timeout must not cancel the look-up that others share.
        return await asyncio.shield(self._pending[host])

    def forget_expired(self) -> None:
        now = monotonic()
        self._known = {host: known for host, known in self._known.items() if known.expires > now}

    def close(self) -> None:
        for task in self._pending.values():
            task.cancel()

    async def _look_up(self, host: str) -> Resolution:
        try:
            addresses = tuple(dict.fromkeys(await self._resolver(host)))
        except OSError as error:
            if is_out_of_files(error):
                raise
            addresses = ()
        finally:
            del self._pending[host]
        seconds = CACHE_SECONDS if addresses else FAILURE_CACHE_SECONDS
        self._known[host] = Resolution(addresses, monotonic() + seconds)
        return self._known[host]
