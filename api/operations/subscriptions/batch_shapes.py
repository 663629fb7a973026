"""A subscription's `batch` and `coalesceMs`."""

from typing import Annotated

from msgspec import Meta

from rowcast.api.operations.base.inputs import Input, Output

CoalesceMs = Annotated[
    int,
    Meta(ge=1, le=3_600_000, description="A resource's updates within this time of the first go as one."),
]


class NewBatch(Input):
    """Send several events in one request, as a JSON array of at most 1 MB."""

    max_events: Annotated[int, Meta(ge=1, le=1000)]
    max_wait_ms: Annotated[
        int, Meta(ge=0, le=60_000, description="How long an event may wait for its batch to fill.")
    ] = 0


class Batch(Output):
    max_events: int
    max_wait_ms: int
