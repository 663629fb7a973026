"""Rowcast's part in `manage.py migrate`: it is installed before the migrations, and tracks after them."""

import sys
from typing import Any, TextIO

import psycopg
from django.core.management import CommandError
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from rowcast.api.django.app import project_apps
from rowcast.api.django.configuration import database_url, is_postgres
from rowcast.api.django.declarations import rules
from rowcast.api.django.drift import Comparison, Plan, Step
from rowcast.api.django.queries import is_installed, query
from rowcast.api.django.tables import tables_on
from rowcast.core.errors import RowcastError


def uses_rowcast(using: str) -> bool:
    if not is_postgres(using):
        return False
    is_declared = tables_on(using) or project_apps(using) or any(database == using for database, *_ in rules)
    return using == DEFAULT_DB_ALIAS or bool(is_declared) or is_installed(using)


def before_migrating(using: str, plan: Plan = (), **_: Any) -> None:
    """Installing first lets a project's own migrations call Rowcast's SQL functions."""
    from rowcast.adapters.postgres.migrator import migrate

    if not uses_rowcast(using):
        return
    try:
        migrate(database_url(using))
    except (RowcastError, psycopg.Error) as error:
        raise CommandError(f"Rowcast could not be installed or upgraded: {_explain(error)}") from error
    if plan:
        for step in Comparison(using).precautions(plan):
            _apply(using, step)


def after_migrating(
    using: str, verbosity: int, plan: Plan | None = None, stdout: TextIO | None = None, **_: Any
) -> None:
    # `flush` sends this signal too, with no plan. It changes no table's shape, and runs after many tests.
    if plan is None or not uses_rowcast(using):
        return
    for step in Comparison(using).steps():
        try:
            _apply(using, step)
        except CommandError as error:
            # An exposure may name a column or a view that a migration has yet to make.
            is_refusal = isinstance(error.__cause__, DatabaseError) and isinstance(
                error.__cause__.__cause__, psycopg.errors.InvalidParameterValue
            )
            if is_refusal and step.subject.startswith("exposure ") and _has_unapplied_migrations(using):
                continue
            raise
        if step.outcome and verbosity:
            (stdout or sys.stdout).write(f"  Rowcast: {step.outcome}... OK\n")


def _apply(using: str, step: Step) -> None:
    """Each step commits by itself, because tracking a table blocks writes to it until then."""
    try:
        with transaction.atomic(using):
            for topic, name, values in step.calls:
                query(using, name, values, topic=topic)
    except DatabaseError as error:
        reason = _explain(error.__cause__ or error)
        raise CommandError(f"Rowcast could not apply {step.subject}: {reason}") from error


def _has_unapplied_migrations(using: str) -> bool:
    executor = MigrationExecutor(connections[using])
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _explain(error: BaseException) -> str:
    if isinstance(error, psycopg.Error) and error.diag.message_primary:
        return ". ".join(filter(None, [error.diag.message_primary.rstrip("."), error.diag.message_hint]))
    return str(error)
