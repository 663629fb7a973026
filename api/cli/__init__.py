"""The `rowcast` command.

Each module in `commands` is one command: it is named for it and exports `command`, and the first line of its
docstring is what `rowcast --help` shows. Only the command that runs is imported. See `database` for how a
command gets settings and a database, and `output` for printing. To fail, raise a `core.errors` class.
"""

import ast
import pkgutil
import sys
from importlib import import_module
from importlib.resources import files

import click

from rowcast.api.cli import commands
from rowcast.core.version import VERSION


class CommandFolder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{_module_name(cmd_name)}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand as error:
            raise click.NoSuchCommand(
                error.command_name, possibilities=self.list_commands(ctx), ctx=ctx
            ) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in self.list_commands(ctx)])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            from rowcast.api.cli.failures import explain

            if (message := explain(error)) is None:
                raise
            raise click.ClickException(message) from None


def _module_name(command_name: str) -> str:
    return command_name.replace("-", "_")


def _summary(name: str) -> str:
    source = (files(commands) / f"{_module_name(name)}.py").read_bytes()
    return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]


@click.group(
    cls=CommandFolder,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Name your database with ROWCAST_DATABASE_URL or --database-url, or try Rowcast with --local. "
    "`rowcast COMMAND --help` tells more.",
)
@click.version_option(VERSION, message="rowcast %(version)s")
def rowcast() -> None:
    """Turn writes to Postgres tables into events, and deliver them as signed webhooks.

    \b
    To start:
      rowcast migrate         install the schema
      rowcast track orders    record every write to a table
      rowcast token create    make a token for the API and the dashboard
      rowcast serve           run the API and a worker
    """


def main() -> None:
    # Rows may hold characters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    rowcast(prog_name="rowcast")
