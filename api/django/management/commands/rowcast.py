"""`manage.py rowcast COMMAND`: the `rowcast` command, on Django's database and with its apps' handlers."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import click
from django.core.checks import Tags
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DEFAULT_DB_ALIAS

from rowcast.api.cli import rowcast
from rowcast.api.django.app import project_apps
from rowcast.api.django.configuration import variables


class Command(BaseCommand):
    help = "Runs a rowcast command, such as worker, serve, tail or doctor. With none, it lists them."
    requires_system_checks = [Tags.models]  # noqa: RUF012

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--database", default=DEFAULT_DB_ALIAS, help="The entry of DATABASES to use.")
        parser.add_argument("args", nargs=argparse.REMAINDER, metavar="COMMAND ...")

    def handle(self, *arguments: str, **options: Any) -> None:
        try:
            with ExitStack() as stack:
                stack.enter_context(_environment(_variables_for(options["database"])))
                # `call_command` may pass streams of its own.
                stack.enter_context(redirect_stdout(options.get("stdout") or sys.stdout))
                stack.enter_context(redirect_stderr(options.get("stderr") or sys.stderr))
                status = rowcast(arguments or ["--help"], "manage.py rowcast", standalone_mode=False)
        except click.ClickException as error:
            raise CommandError(error.format_message(), returncode=error.exit_code) from None
        except click.Abort:
            raise CommandError("Aborted.") from None
        except ImproperlyConfigured as error:
            raise CommandError(str(error)) from None
        if status:
            sys.exit(status)


def _variables_for(using: str) -> dict[str, str]:
    """They go in the environment, which is also how a worker's child processes get them."""
    found = variables(using)
    if project_apps(using):
        # The children are not started through manage.py, which puts the project on the path.
        path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)  # noqa: PTH100
        found |= {"ROWCAST_APP": "rowcast.api.django.worker:app", "PYTHONPATH": path}
    return found | {"ROWCAST_DJANGO_DATABASE": using}


@contextmanager
def _environment(changes: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(changes)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
        # It holds the handlers of this call's database.
        sys.modules.pop("rowcast.api.django.worker", None)
