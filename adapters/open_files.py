"""The process's limit on open files."""

import resource
from contextlib import suppress


def raise_open_file_limit() -> None:
    """Each request in flight, stream and long poll is a socket, and the usual soft limit is 1,024."""
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, and then refuses to lift the soft one that far.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
