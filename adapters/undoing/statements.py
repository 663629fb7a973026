"""Reads and writes users' rows by key. Names come from the catalogs, and values go as JSON parameters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from psycopg import AsyncRawCursor

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core import exact_json
from rowcast.core.undoing.checks import Live, Stores
from rowcast.core.undoing.rows import Place, Row
from rowcast.core.undoing.steps import LARGEST_BATCH, Batch
from rowcast.core.undoing.tables import Table, Version
from rowcast.core.undoing.writes import CUT, HIDDEN

QUERIES = load_queries("undo")
TEMPLATES = {name: text.decode() for name, text in load_queries("undo_statements").items()}


async def _run(connection: Connection, statement: str, *parameters: str) -> AsyncRawCursor[Any]:
    # A raw cursor takes $1, and so gives no meaning to a % in a column's name.
    return await AsyncRawCursor(connection).execute(statement.encode(), parameters or None)


async def lock_table(connection: Connection, name: str, *, against_writers: bool) -> None:
    """Either mode keeps the table's columns and triggers as they are until the transaction ends."""
    mode = "share row exclusive" if against_writers else "row exclusive"
    await _run(connection, TEMPLATES["lock_table"].format(table=name, mode=mode))


async def defer_constraints(connection: Connection, tables: Iterable[Table]) -> None:
    """Keys stay unique after every statement, because the next one finds its rows by them."""
    await connection.execute(QUERIES["defer_constraints"])
    if keys := [name for table in tables for name in table.deferrable_keys]:
        await _run(connection, TEMPLATES["check_at_once"].format(constraints=", ".join(keys)))


async def lock_rows(connection: Connection, rows: Sequence[Row]) -> Live:
    """Locks and reads whatever has one of the keys that these rows have had."""
    live: dict[Place, list[Version]] = defaultdict(list)
    for table, places, keys in _keys_of(rows):
        statement = TEMPLATES["read"].format(**_parts(table, table.key, (), 1))
        cursor = await _run(connection, statement, keys, table.layout)
        for number, fields, inexact in await cursor.fetchall():
            unknown = dict.fromkeys(inexact, CUT) | {
                n: HIDDEN for n in table.redacted if fields.get(n) is not None
            }
            live[places[number - 1]].append(fields | unknown)
    return live


async def read_stores(connection: Connection, rows: Sequence[Row]) -> Stores:
    """For the tables with `store_via`, the store of whatever has one of the keys that these rows have had."""
    stores: dict[Place, str] = {}
    for table, places, keys in _keys_of(row for row in rows if row.table.store_depth):
        statement = TEMPLATES["stores"].format(**_parts(table, table.key, (), 1))
        cursor = await _run(connection, statement, keys, table.name)
        stores |= {places[number - 1]: store_id for number, store_id in await cursor.fetchall()}
    return stores


def _keys_of(rows: Iterable[Row]) -> Iterator[tuple[Table, list[Place], str]]:
    """Every key that the rows have had, in batches, each also as a statement's parameter."""
    keys: dict[Table, dict[Place, Version]] = defaultdict(dict)
    for row in rows:
        for version in (version for write in row.writes for version in (write.old, write.new) if version):
            keys[row.table][row.table, row.table.key_of(version)] = {
                name: version[name] for name in row.table.key
            }
    for table, wanted in keys.items():
        places = list(wanted)
        for start in range(0, len(places), LARGEST_BATCH):
            some = places[start : start + LARGEST_BATCH]
            yield table, some, _pairs((wanted[place], {}) for place in some)


async def write(connection: Connection, batches: Sequence[Batch]) -> Counter[str]:
    """Several batches go as one statement, whose foreign keys are checked only at its end.

    For each table whose events leave columns out, it gives how many of these updates had no event.
    """
    parameters = [_pairs((step.key, step.values) for step in batch) for batch in batches]
    statements, results = [], []
    for part, (step, *_) in enumerate(batches):
        table = step.row.table
        parts = _parts(table, list(step.key), list(step.values), part + 1)
        statement = TEMPLATES[step.action].format(**parts)
        if step.action == "update" and table.omits_columns:
            parameters.append(table.layout)
            statement += " " + TEMPLATES["is_silent"].format(**parts, part=part, layout=f"${len(parameters)}")
            results.append(TEMPLATES["result"].format(part=part))
        statements.append(statement)
    if len(statements) > 1:
        named = ", ".join(f"part_{part} as ({text})" for part, text in enumerate(statements))
        result = " union all ".join(results) or TEMPLATES["no_result"]
        statements = [TEMPLATES["together"].format(statements=named, results=result)]
    # This is the store of the events of a table that has no store column.
    await connection.execute(QUERIES["set_store"], {"store_id": batches[0][0].store_id})
    cursor = await _run(connection, statements[0], *parameters)
    updates = await cursor.fetchall() if results else []
    return Counter(batches[part][0].row.table.name for part, is_silent in updates if is_silent)


def _pairs(pairs: Iterable[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> str:
    """Values go by their place, so no column's name has to be written as a literal."""
    return exact_json.encode([[list(key.values()), list(values.values())] for key, values in pairs]).decode()


def _parts(table: Table, key: Sequence[str], columns: Sequence[str], parameter: int) -> dict[str, str]:
    readers = [
        f"{column.reader_start}pair -> {side} -> {n}{column.reader_end} as {prefix}_{n}"
        for side, prefix, names in ((0, "key", key), (1, "value", columns))
        for n, column in enumerate(table.columns[name] for name in names)
    ]
    return {
        "name": table.name,
        # A table's trigger doesn't fire for the rows of tables that inherit from it.
        "table": table.name if table.is_partitioned else f"only {table.name}",
        "given": TEMPLATES["given"].format(readers=", ".join(readers), parameter=f"${parameter}"),
        "match": _match(table, key, "t"),
        "match_was": _match(table, key, "was"),
        "columns": ", ".join(map(_quoted, columns)),
        "values": ", ".join(f"given.value_{n}" for n in range(len(columns))),
    }


def _match(table: Table, key: Sequence[str], alias: str) -> str:
    return " and ".join(
        f"{alias}.{_quoted(name)} {table.columns[name].equals} given.key_{n}" for n, name in enumerate(key)
    )


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
