"""Reverses one transaction's writes to tracked tables."""

import asyncio
from dataclasses import replace
from time import monotonic

from psycopg import Rollback, errors

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.undoing.reversal import reverse
from rowcast.adapters.undoing.statements import QUERIES
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.log.searching import read_transaction_id
from rowcast.core.errors import Conflict
from rowcast.core.undoing.plans import Plan

LONGEST_WAIT_SECONDS = 15
PAUSE_SECONDS = 0.1


@operation("events:write", operator=True)
async def undo(context: Context, transaction_id: str, *, dry_run: bool) -> Plan:
    """Does all of it in one transaction, or raises. A dry run does the same, and then rolls back."""
    transaction_id = read_transaction_id(transaction_id, "transaction")
    deadline = monotonic() + LONGEST_WAIT_SECONDS
    while (plan := await _try(context, transaction_id, dry_run)) is None:
        if monotonic() > deadline:
            raise Conflict("Nothing was changed, because other transactions keep its rows locked. Try again.")
        await asyncio.sleep(PAUSE_SECONDS)
    return plan


async def _try(context: Context, transaction_id: str, dry_run: bool) -> Plan | None:
    """Gives None if it met a lock. It has then let go of its own, so the other transaction can finish."""
    async with context.connection() as connection:
        try:
            async with context.bound_to(connection).transaction():
                plan = await reverse(connection, transaction_id)
                if dry_run or not plan.changes:
                    raise Rollback
                plan = replace(plan, transaction_id=await fetch_value(connection, QUERIES["transaction_id"]))
        except (errors.LockNotAvailable, errors.DeadlockDetected):
            return None
        except errors.InsufficientPrivilege as error:
            raise Conflict(
                f"Nothing was changed: {error.diag.message_primary}. Connect as a role that is a member of "
                "Rowcast's owner, and may read and write all of the tables' rows."
            ) from None
    return plan
