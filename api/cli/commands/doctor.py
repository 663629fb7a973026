"""Name every fault in the set-up, with its cure."""

import click

from rowcast.adapters.postgres.database import connect
from rowcast.adapters.postgres.schema import require_current_schema
from rowcast.api.cli.database import with_settings
from rowcast.api.cli.output import say
from rowcast.api.operations.base.context import local_operator, open_runtime
from rowcast.api.operations.operator import doctor
from rowcast.core.settings import Settings

STYLES = {"ok": "", "warning": "yellow", "fault": "red"}


@click.command()
@click.option("--adopt", is_flag=True, help="First make this restored copy the real one, so that it sends.")
@click.option("--acknowledge", is_flag=True, help="First clear the fault for the events lost so far.")
@with_settings
async def command(settings: Settings, adopt: bool, acknowledge: bool) -> None:
    """Name every fault in the set-up, with its cure.

    Exits 1 if there is a fault. Warnings alone don't change the exit status. Run it with the same
    environment as the workers.
    """
    # Connect directly first, because the pool would hide why a connection fails. An outdated schema stops
    # only --adopt and --acknowledge, and is otherwise reported as a finding.
    async with await connect(settings.database_url) as connection:
        if adopt or acknowledge:
            await require_current_schema(connection)
    async with open_runtime(settings) as runtime:
        context = await local_operator(runtime)
        if adopt:
            adopted = await doctor.adopt(context)
            say("Adopted: workers now send from this database." if adopted else "This is no restored copy.")
        if acknowledge:
            lost = await doctor.acknowledge_lost_events(context)
            say(f"Acknowledged lost events: {lost:,}.")
        findings = await doctor.diagnose(context)

    for finding in findings:
        say(f"{finding.level:<8} {finding.text}", STYLES[finding.level])
        if finding.cure:
            say(f"{'':<8} {finding.cure}")
    if faults := sum(finding.level == "fault" for finding in findings):
        say(f"Faults: {faults}.", "bold red")
        raise SystemExit(1)
    say("No faults.", "bold green")
