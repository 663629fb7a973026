"""Ending a long-running command on Ctrl-C or SIGTERM."""

import asyncio
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

logger = logging.getLogger(__name__)


def _stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM] + ([] if under_nohup else [signal.SIGHUP])


def interrupt_on_signals() -> None:
    """Makes SIGTERM and SIGHUP raise KeyboardInterrupt, so that the command unwinds as it does on Ctrl-C."""
    for stop_signal in _stop_signals():
        signal.signal(stop_signal, signal.default_int_handler)


@contextmanager
def stop_on_signals(*, second_cancels: bool = True) -> Iterator[asyncio.Event]:
    """The first signal sets the event. With `second_cancels`, a second one cancels the block."""
    loop, task, stop = asyncio.get_running_loop(), asyncio.current_task(), asyncio.Event()
    assert task

    def on_signal() -> None:
        if second_cancels and stop.is_set():
            task.cancel()
        elif second_cancels:
            logger.info("Stopping once running work is done. A second signal stops at once.")
        stop.set()

    for stop_signal in _stop_signals():
        loop.add_signal_handler(stop_signal, on_signal)
    try:
        yield stop
    except asyncio.CancelledError:
        raise click.Abort from None


@contextmanager
def stop_by_cancelling() -> Iterator[None]:
    """For work with nothing to finish: a signal ends the block at once, and that is no failure."""
    task = asyncio.current_task()
    assert task
    for stop_signal in _stop_signals():
        asyncio.get_running_loop().add_signal_handler(stop_signal, task.cancel)
    try:
        yield
    except asyncio.CancelledError:
        task.uncancel()


def stop_with_parent(stop: asyncio.Event) -> None:
    """Sets `stop` when standard input closes.

    That is a pipe from the parent, which closes it to stop this process, and which the system closes if the
    parent dies.
    """
    loop = asyncio.get_running_loop()

    def on_closed() -> None:
        loop.remove_reader(sys.stdin)
        stop.set()

    loop.add_reader(sys.stdin, on_closed)
