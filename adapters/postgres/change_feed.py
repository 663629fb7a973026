"""The change feed, which tells a worker that something it keeps in memory is out of date."""

from typing import Literal

import msgspec

# Housekeeping removes a change this long after it first sees it.
KEPT_SECONDS = 120


class Change(msgspec.Struct, array_like=True, frozen=True, gc=False):
    kind: Literal["routes", "sending", "erasure"]
    # None stands for every store, and for every subscriber of the store.
    store_id: str | None
    subscriber_id: str | None


decode_changes = msgspec.json.Decoder(set[Change]).decode
