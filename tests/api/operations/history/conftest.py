from functools import partial

import pytest

from rowcast.api.operations.operator.undo import undo as undo_operation
from tests.support.waiting import wait_for


@pytest.fixture
def commit(db, worker):
    """`commit(statements)` runs them in one transaction, and gives its id once its events are in the log."""

    def commit(statements):
        with db.transaction():
            db.execute(statements) if isinstance(statements, str) else statements()
            (transaction_id,) = db.execute("select pg_current_xact_id()::text").fetchone()
        wait_for(lambda: not db.execute("select from rowcast.inbox limit 1").rowcount)
        return transaction_id

    return commit


@pytest.fixture
def undo(server):
    return lambda transaction_id, dry_run=False: server.call(
        partial(undo_operation, dry_run=dry_run), transaction_id
    )
