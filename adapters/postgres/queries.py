"""Named queries: `sql/queries/<topic>.sql` holds blocks that each open with `-- name: <name>`."""

import re
from functools import cache
from importlib.resources import files


@cache
def load_queries(topic: str) -> dict[str, bytes]:
    return parse_queries((files("rowcast.sql") / "queries" / f"{topic}.sql").read_text(encoding="utf-8"))


def parse_queries(text: str) -> dict[str, bytes]:
    _, *blocks = re.split(r"^-- name: (\w+)\n", text, flags=re.MULTILINE)
    return {name: body.strip().encode() for name, body in zip(blocks[::2], blocks[1::2], strict=True)}
