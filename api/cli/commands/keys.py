"""Make an encryption key, or move the stored secrets to one."""

import click

from rowcast.api.cli.output import say
from rowcast.api.cli.runtime import with_runtime
from rowcast.api.operations.base.context import Runtime, local_operator
from rowcast.api.operations.operator import keys
from rowcast.core.encryption import generate_key, keyring_of


@click.group()
def command() -> None:
    """Make an encryption key, or move the stored secrets to one.

    With ROWCAST_ENCRYPTION_KEYS set, signing secrets, header values, named secrets and targets' credentials
    are stored encrypted. The first key in the list encrypts, and any of them decrypts.
    """


@command.command()
def generate() -> None:
    """Print a new key. It is stored nowhere, so keep a copy."""
    click.echo(generate_key())


@command.command()
@with_runtime
async def rewrap(runtime: Runtime) -> None:
    """Encrypt every stored secret with the first key.

    Run it once every server and worker has that key first in its list. If it exits 0, the other keys can
    be removed.
    """
    result = await keys.rewrap(await local_operator(runtime))
    counts, key_id = result.afterwards, keyring_of(runtime.settings).key_ids[0]
    say(f"Secrets moved to the key {key_id}: {result.moved}. On it now: {counts.on_first_key}.")
    faults = [
        f"Secrets not moved: {owners.total()}. Each {reason}. `rowcast doctor` lists them."
        for reason, owners in counts.unreadable.items()
    ]
    if left := counts.plain + counts.on_other_keys:
        faults.append(
            f"Secrets not moved: {left}. An open transaction has locked them, or a process with other keys "
            "keeps writing them. Run this again."
        )
    if faults:
        raise click.ClickException("\n".join(faults))
