"""Create, list and revoke API tokens."""

import click

from rowcast.api.cli.options import Names
from rowcast.api.cli.output import print_table, remark, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.access import tokens
from rowcast.api.operations.base.context import ALL_SCOPES, Runtime, local_operator
from rowcast.api.operations.base.inputs import parse


@click.group()
def command() -> None:
    """Create, list and revoke the tokens that open the API, MCP and the dashboard."""


@command.command("create")
@click.option(
    "--store", metavar="ID", help="The store that it is bound to, made if missing. Default: default."
)
@click.option(
    "--scopes",
    cls=Names,
    metavar="SCOPES",
    help=f"Some of {', '.join(ALL_SCOPES)}. Default: all of those. Or portal alone.",
)
@click.option("--operator", is_flag=True, help="Reach every store.")
@click.option("--name", default="token", help="What it is for, as lists will show it.")
@with_runtime
async def create(
    runtime: Runtime, store: str | None, scopes: list[str] | None, operator: bool, name: str
) -> None:
    """Create a token, and print it alone on standard output.

    Only its hash is kept, so it can't be shown again.
    """
    if operator and store:
        raise click.UsageError("An operator token reaches every store: pass --operator or --store, not both.")
    if scopes not in (None, ["portal"]) and not (scopes and set(scopes) <= set(ALL_SCOPES)):
        raise click.BadParameter(
            f"choose from {', '.join(ALL_SCOPES)}, or give portal alone", param_hint="--scopes"
        )
    new = parse(tokens.NewToken, {"name": name, "scopes": scopes, "operator": operator})
    issued = await tokens.create_token(await local_operator(runtime, store, create=True), new)
    reach = "every store" if operator else f"store {issued.store_id}"
    remark(f"Token {issued.id} for {reach}, with {', '.join(issued.scopes)}. It won't be shown again.", "dim")
    say(issued.token)


@command.command("list")
@click.option("--store", metavar="ID", help="Only those that reach this store.")
@with_runtime
async def list_(runtime: Runtime, store: str | None) -> None:
    """List tokens, without their secrets."""
    found = await tokens.list_tokens(
        await local_operator(runtime, store), tokens.TokenQuery(all_stores=not store)
    )
    if not found.tokens:
        remark("There are no tokens. `rowcast token create` makes one.")
        return
    print_table(
        ["ID", "Name", "Store", "Scopes", "Last used", "State"],
        [
            [
                token.id,
                token.name,
                "(operator)" if token.operator else token.store_id,
                "all" if len(token.scopes) == len(ALL_SCOPES) else ",".join(token.scopes),
                token.last_used_at or "never",
                "revoked" if token.revoked_at else "active",
            ]
            for token in found.tokens
        ],
    )


@command.command("revoke")
@click.argument("token", metavar="ID_OR_TOKEN")
@with_runtime
async def revoke(runtime: Runtime, token: str) -> None:
    """Revoke a token, given its id or the token itself."""
    token = token.strip()
    token_id = (
        (await tokens.authenticate(runtime, token)).token_id if token.startswith("rc_") else token.upper()
    )
    await tokens.revoke_token(await local_operator(runtime), str(token_id))
    say(f"Token {token_id} is revoked.")
