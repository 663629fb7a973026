"""Removes Rowcast from a database."""

import time

from rowcast.adapters.postgres.migrator import TableInUse, schema_transaction
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Conflict

QUERIES = load_queries("uninstall")
# Each attempt waits only briefly for a table, and the pause lets the application catch up.
ATTEMPTS = 5
PAUSE_SECONDS = 0.3


def uninstall(url: str) -> None:
    """All or nothing. Refuses while any of the user's own objects needs Rowcast."""
    for _ in range(ATTEMPTS - 1):
        try:
            return _attempt(url)
        except TableInUse:
            time.sleep(PAUSE_SECONDS)
    return _attempt(url)


def _attempt(url: str) -> None:
    with schema_transaction(url) as connection:
        connection.execute(QUERIES["prepare"])
        if dependents := connection.execute(QUERIES["dependents"]).fetchall():
            listing = "".join(f"\n  {name}" for (name,) in dependents)
            raise Conflict(
                f"Nothing was removed, because these use Rowcast. Drop or change them first:{listing}"
            )
        connection.execute(QUERIES["remove"])
