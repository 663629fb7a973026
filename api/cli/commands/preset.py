"""Make a subscription for a chat service or a search index."""

import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

import click

from rowcast.adapters.targets.webhook.presets import find_preset, load_presets
from rowcast.api.cli.output import print_table, remark, say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.base.inputs import parse
from rowcast.api.operations.subscriptions.named_secrets import (
    SecretValue,
    has_other_value,
    list_secrets,
    put_secret,
)
from rowcast.api.operations.subscriptions.shapes import NamedSubscription
from rowcast.api.operations.subscriptions.subscriptions import create_subscription, list_subscriptions
from rowcast.core.errors import Conflict, InvalidInput
from rowcast.core.manifest import snake_case
from rowcast.core.shaping.presets import FilledPreset, PresetSecret, fill

_values = click.argument("values", metavar="[PARAMETER=VALUE]...", nargs=-1)
_name = click.option("--name", help="The subscription's name. Default: the preset makes one.")


@click.group()
def command() -> None:
    """Make a subscription for a chat service or a search index.

    \b
      rowcast preset list meilisearch
      rowcast preset create meilisearch url=https://search.example.com resource=product index=products
    """


@command.command("list")
@click.argument("preset", required=False)
def list_(preset: str | None) -> None:
    """List the presets, or one's parameters."""
    if preset is None:
        print_table(["Preset", "For", "What"], [[p.name, p.title, p.description] for p in load_presets()])
        return
    rows = [
        [each.name, each.default or "(required)", each.description, each.example]
        for each in find_preset(preset).parameters
    ]
    print_table(["Parameter", "Default", "Meaning", "Example"], rows)


@command.command()
@click.argument("preset")
@_values
@_name
@click.option("--json", "as_json", is_flag=True, help="Print a body for POST /api/subscriptions.")
def show(preset: str, values: tuple[str, ...], name: str | None, as_json: bool) -> None:
    """Print the subscription, as an entry for `rowcast apply`."""
    filled = _filled(preset, values, name)
    if as_json:
        click.echo(json.dumps(filled.subscription, indent=2, ensure_ascii=False))
    else:
        click.echo("\n".join(_toml_lines(filled.subscription)))
    for secret in filled.secrets:
        remark(f"Set the secret {secret.name} with PUT /api/secrets/{secret.name}. {secret.description}")


@command.command()
@click.argument("preset")
@_values
@_name
@click.option("--store", help="Default: default.")
@with_runtime
async def create(
    runtime: Runtime, preset: str, values: tuple[str, ...], name: str | None, store: str | None
) -> None:
    """Create the subscription, and set its named secret.

    The secret comes from the environment variable of the same name. Without that, one that the store
    already has is used, and otherwise it is asked for. It never replaces one: for a second channel or
    server, pass secret=ANOTHER_NAME.
    """
    filled = _filled(preset, values, name)
    new = parse(NamedSubscription, filled.subscription)
    context = await local_operator(runtime, store)
    if any(each.name == new.name for each in (await list_subscriptions(context)).subscriptions):
        raise Conflict(f"There is already a subscription {new.name}. Pass --name to make another.")
    existing = {secret.name for secret in (await list_secrets(context)).secrets}
    secrets = {
        secret.name: _read_secret(secret, new.target.url)
        for secret in filled.secrets
        if os.environ.get(secret.name) or secret.name not in existing
    }
    async with context.transaction() as connection:
        for secret_name, value in secrets.items():
            # Replacing a chat's webhook would send another subscription's messages to this one's channel.
            if await has_other_value(context.bound_to(connection), secret_name, value):
                raise Conflict(
                    f"The secret {secret_name} already has another value, which other subscriptions may use. "
                    f"Pass secret=ANOTHER_NAME, or replace it with PUT /api/secrets/{secret_name}."
                )
            await put_secret(context.bound_to(connection), secret_name, SecretValue(value))
        created = await create_subscription(context.bound_to(connection), new)
    say(f"Created the subscription {created.name}, with the id {created.id}.")
    for secret in filled.secrets:
        if secret.name not in secrets:
            remark(f"It uses the secret {secret.name}, which was already set.")
    if any(topic.endswith(".snapshot") for topic in created.topics):
        remark("To send the rows that the table already has, run `rowcast backfill TABLE --restart`.")


def _filled(preset: str, values: tuple[str, ...], name: str | None) -> FilledPreset:
    if not all("=" in each for each in values):
        raise click.UsageError(f"Give each value as PARAMETER=VALUE. See `rowcast preset list {preset}`.")
    filled = fill(find_preset(preset), dict(each.split("=", 1) for each in values))
    if name:
        filled.subscription["name"] = name
    return filled


def _read_secret(secret: PresetSecret, target_url: str) -> str:
    value = os.environ.get(secret.name, "")
    if not value and not sys.stdin.isatty():
        raise InvalidInput(f"Set the environment variable {secret.name}. {secret.description}")
    value = (value or click.prompt(f"{secret.description}\n{secret.name}", hide_input=True, err=True)).strip()
    # Chat services hand out one whole URL, of which the secret is the end.
    if value.startswith(target_url):
        return value.removeprefix(target_url).lstrip("/?")
    if value.startswith(("https://", "http://")):
        raise InvalidInput(f"{secret.name} is a URL for another address. Give this: {secret.description}")
    return value


def _toml_lines(subscription: dict[str, Any]) -> Iterator[str]:
    yield "[[subscriptions]]"
    for name, value in subscription.items():
        if name != "requests":
            yield f"{snake_case(name)} = {_toml(value)}"
    for entry in subscription.get("requests", ()):
        yield "\n[[subscriptions.requests]]"
        yield from (f"{name} = {_toml(value)}" for name, value in entry.items())


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        keys = (name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name) for name in value)
        members = (f"{key} = {_toml(member)}" for key, member in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(members)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    # TOML spells a string as JSON does, except for DEL. `apply` would take ${ for a variable.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f").replace("${", "$${")
