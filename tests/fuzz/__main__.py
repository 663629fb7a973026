"""`make fuzz`: runs each target for a given time, and stops at the first fault with its input."""

import time

import click

from tests.fuzz.mutation import TARGETS, fuzz


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(TARGETS))
@click.option("--seconds", default=600.0, show_default=True, help="How long to run each target.")
@click.option("--seed", default=1, show_default=True)
def main(targets: tuple[str, ...], seconds: float, seed: int) -> None:
    """Fuzz the named parsers, or all of them."""
    for name in targets or TARGETS:
        deadline = time.monotonic() + seconds
        tried = accepted = 0
        for was_accepted in fuzz(name, seed):
            tried += 1
            accepted += was_accepted
            if time.monotonic() >= deadline:
                break
        click.echo(f"{name}: {tried} inputs, {accepted} accepted, no fault")


main()
