"""Checks the database URLs that users give."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from rowcast.core.errors import InvalidInput


def checked_url(url: str, source: str) -> str:
    """The URL as libpq takes it. Errors name `source` and never quote the URL, as libpq's own would."""
    # SQLAlchemy's URLs name a driver.
    url = re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", url)
    advice = "In a password, write @ as %40, / as %2F, % as %25 and a space as %20."
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError) as error:
        if unknown := re.search(r'invalid URI query parameter: "(\w+)"', str(error)):
            advice = f"Postgres has no connection parameter named {unknown[1]}: remove it."
    else:
        if not re.fullmatch(r"\s*[-+]?\d{1,9}\s*", str(parts.get("connect_timeout", 0))):
            raise InvalidInput(f"{source}: connect_timeout must be a whole number of seconds.", field=source)
        # A password with a bare @ or / spills into these parts, and connection errors would then print it.
        spilled = "://" in url and "@" in f"{parts.get('host')} {parts.get('dbname')}"
        if not spilled and re.fullmatch(r"[\d,]*", str(parts.get("port", ""))):
            return url
    raise InvalidInput(
        f"{source} is not a Postgres URL such as postgresql://user:password@host:5432/name. {advice}",
        field=source,
    )
