"""System checks. The one that reads a database runs under `check --database` and `migrate`."""

from collections.abc import Sequence
from typing import Any

import msgspec
from django.core.checks import CheckMessage, Error, Warning
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connections, transaction

from rowcast.api.django.app import gathered_app
from rowcast.api.django.configuration import django_settings, is_postgres, rowcast_settings
from rowcast.api.django.drift import Comparison
from rowcast.api.django.migrating import uses_rowcast
from rowcast.api.django.queries import is_installed, query
from rowcast.api.django.tables import declared_tables
from rowcast.core.errors import RowcastError
from rowcast.core.settings import CONNECTION_PREFIX, Settings, variable_of

_MIGRATE = "Run `manage.py migrate`."


def check_settings(**_: Any) -> list[CheckMessage]:
    known = {variable_of(field.name) for field in msgspec.structs.fields(Settings)} - {"ROWCAST_DATABASE_URL"}
    messages: list[CheckMessage] = [
        Warning(f"Rowcast doesn't read the setting {name}.", id="rowcast.W001")
        for name in django_settings()
        if name.removesuffix("_FILE") not in known and not name.startswith(CONNECTION_PREFIX)
    ]
    if not (databases := list(filter(is_postgres, connections))):
        return [
            *messages,
            Warning("Rowcast records nothing, as no database is PostgreSQL.", id="rowcast.W002"),
        ]
    try:
        rowcast_settings(databases[0])
    except (RowcastError, ImproperlyConfigured) as error:
        messages.append(Error(str(error), id="rowcast.E001"))
    return messages


def check_declarations(**_: Any) -> list[CheckMessage]:
    try:
        declared_tables()
        for using in connections:
            gathered_app(using)
    except ImproperlyConfigured as error:
        return [Error(str(error), id="rowcast.E002")]
    return []


def check_drift(databases: Sequence[str] | None = None, **_: Any) -> list[CheckMessage]:
    """These are warnings, because an error would stop `migrate`, which is their cure."""
    if check_declarations():
        return []
    return [message for using in databases or () if uses_rowcast(using) for message in _drift(using)]


def _drift(using: str) -> list[CheckMessage]:
    from rowcast.adapters.postgres.schema import SchemaState, shipped_schema

    if not is_installed(using):
        # A database with no tables is about to be migrated for the first time.
        is_new = not connections[using].introspection.table_names()
        return [] if is_new else [_schema_warning(f"Rowcast is not installed in the database {using!r}.")]
    try:
        with transaction.atomic(using):
            states = [SchemaState(**row) for row in query(using, "state", topic="schema")]
    except DatabaseError:
        hint = "Connect as the role that installed Rowcast, or as a member of it."
        return [
            Warning(f"Rowcast's tables in the database {using!r} can't be read.", hint, id="rowcast.W003")
        ]
    if states != [shipped_schema().state]:
        return [_schema_warning(f"The database {using!r} has another version of Rowcast's schema.")]
    return [
        Warning(
            f"The database {using!r} differs from the code: {step.difference}.",
            f"{_MIGRATE} If this stays, `manage.py rowcast doctor` gives the cure.",
            obj=step.subject,
            id="rowcast.W004",
        )
        for step in Comparison(using).steps()
        if step.difference
    ]


def _schema_warning(message: str) -> CheckMessage:
    return Warning(message, _MIGRATE, id="rowcast.W003")
