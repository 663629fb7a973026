"""What `rowcast doctor` finds, for an operator who has no shell on the server."""

from typing import Annotated

from msgspec import Meta

from rowcast.api.operations.base.context import Context, database_errors_explained, operation
from rowcast.api.operations.base.inputs import Output
from rowcast.api.operations.operator.doctor import Finding, diagnose


class Diagnosis(Output):
    findings: Annotated[
        list[Finding], Meta(description="In the order in which `rowcast doctor` prints them.")
    ]


@operation("settings:read", operator=True)
async def get_diagnosis(context: Context) -> Diagnosis:
    """Run the checks of `rowcast doctor`, with this server's settings."""
    with database_errors_explained():
        return Diagnosis(await diagnose(context))
