"""Rowcast's settings for one of Django's databases, from settings.py and the environment."""

import os
from collections.abc import Mapping

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DEFAULT_DB_ALIAS, connections
from psycopg import pq
from psycopg.conninfo import make_conninfo

from rowcast.adapters.environment import read_settings
from rowcast.core.settings import Settings

PREFIX = "ROWCAST_"
_LISTEN_URL = "ROWCAST_LISTEN_URL"


def is_postgres(using: str) -> bool:
    return connections[using].vendor == "postgresql"


def database_url(using: str) -> str:
    """Read it anew each time, as Django's test runner changes the database's name."""
    if using not in connections:
        raise ImproperlyConfigured(f"DATABASES has no {using!r}.")
    if not is_postgres(using):
        raise ImproperlyConfigured(f"Rowcast needs PostgreSQL, and the database {using!r} is not that.")
    connection = connections[using]
    known = {option.keyword.decode() for option in pq.Conninfo.get_defaults()}
    given = {name: value for name, value in connection.get_connection_params().items() if name in known}
    if role := connection.settings_dict["OPTIONS"].get("assume_role"):
        escaped = role.replace("\\", "\\\\").replace(" ", "\\ ")
        given["options"] = f"{given.get('options', '')} -c role={escaped}".strip()
    return make_conninfo(**given)


def django_settings() -> dict[str, object]:
    return {name: getattr(settings, name) for name in dir(settings) if name.startswith(PREFIX)}


def variables(using: str = DEFAULT_DB_ALIAS) -> dict[str, str]:
    """What to put over the environment, so that Rowcast works on this database with the project's settings.

    An empty variable counts as unset.
    """
    values = django_settings()
    # It names one database, so a plain value is the default database's alone.
    listen_url = values.get(_LISTEN_URL)
    if isinstance(listen_url, Mapping):
        values[_LISTEN_URL] = listen_url.get(using)
    elif using != DEFAULT_DB_ALIAS:
        values[_LISTEN_URL] = None
    values.pop("ROWCAST_DATABASE_URL_FILE", None)
    values["ROWCAST_DATABASE_URL"] = database_url(using)
    outranked_files = {f"{name}_FILE": "" for name in values if f"{name}_FILE" in os.environ}
    return outranked_files | {name: _as_text(name, value) for name, value in values.items()}


def rowcast_settings(using: str = DEFAULT_DB_ALIAS) -> Settings:
    return read_settings(os.environ | variables(using))


def _as_text(name: str, value: object) -> str:
    if value is None:
        return "forever" if name == "ROWCAST_EVENT_RETENTION_DAYS" else ""
    return ",".join(map(str, value)) if isinstance(value, list | tuple | set | frozenset) else str(value)
