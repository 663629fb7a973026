"""Finds the table that a person means."""

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import InvalidInput, NotFound


async def find_table(connection: Connection, typed: str) -> str:
    """The quoted, schema-qualified name for `orders`, `Sales.OrderItem` or `"Sales"."OrderItem"`."""
    cursor = await connection.execute(load_queries("table_names")["tables"], {"typed": typed.strip()})
    similar: dict[str, bool] = dict(await cursor.fetchall())
    fitting = [name for name, fits in similar.items() if fits]
    if len(fitting) > 1:
        raise InvalidInput(f"{typed} could mean {' or '.join(fitting)}. Write it as one of those.")
    if not fitting:
        hint = f" Did you mean {' or '.join(list(similar)[:5])}?" if similar else ""
        raise NotFound(f"There is no table {typed} in database {connection.info.dbname}.{hint}")
    return fitting[0]
