"""Small chores that keep the queue and the routes lean. Each is safe to run at any time, on any worker."""

from rowcast.adapters.postgres.change_feed import KEPT_SECONDS
from rowcast.adapters.postgres.database import Database, fetch_value, indexed_transaction
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.stored_secrets import tidy_secrets
from rowcast.core.encryption import keyring_of

QUERIES = load_queries("housekeeping")
_STEP = 10_000


async def tidy(database: Database) -> None:
    async with database.connection() as connection:
        await tidy_secrets(connection, keyring_of(database.settings))
        await connection.execute(QUERIES["forget_dead_workers"])
        await connection.execute(QUERIES["create_missing_stores"])
        async with indexed_transaction(connection):
            await connection.execute(QUERIES["release_stranded_deliveries"])
            await connection.execute(QUERIES["unmerge_stranded_deliveries"])
            oldest = await fetch_value(connection, QUERIES["oldest_unmatched_transaction"])
        await connection.execute(QUERIES["refresh_captures"])
        for name in ("forget_deleted_parents", "forget_log_gaps"):
            more = True
            while more:
                cursor = await connection.execute(QUERIES[name], {"step": _STEP})
                more = cursor.rowcount == _STEP
        await connection.execute(QUERIES["trim_change_feed"], {"seconds": KEPT_SECONDS})
        if oldest:
            await connection.execute(QUERIES["drop_passed_periods"], {"oldest": oldest})
            await connection.execute(QUERIES["drop_passed_subscriber_snapshots"], {"oldest": oldest})
            await connection.execute(QUERIES["drop_passed_alias_snapshots"], {"oldest": oldest})
            await connection.execute(QUERIES["drop_passed_exposure_snapshots"], {"oldest": oldest})
