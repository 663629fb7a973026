"""`--app`: the user's functions and projections, for commands that run a worker."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

from rowcast.adapters.targets.function.extension import Extension

app_option = click.option(
    "--app",
    metavar="MODULE:APP",
    envvar="ROWCAST_APP",
    help="Also run this App's functions and projections. Default: ROWCAST_APP.",
)


@contextmanager
def open_extension(app: str | None) -> Iterator[Extension | None]:
    """Enter it before the event loop starts: Django, for one, refuses to query inside a loop."""
    if not app:
        yield None
        return
    from rowcast.api.cli.app_loading import load_extension

    with closing(load_extension(app)) as extension:
        yield extension
