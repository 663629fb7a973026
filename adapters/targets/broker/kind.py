"""Makes a kind of target from a broker's description."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from rowcast.adapters.delivering.target_kinds import TargetKind
from rowcast.adapters.targets.broker.courier import BrokerCourier
from rowcast.adapters.targets.broker.publishing import Broker
from rowcast.core.brokers import topics
from rowcast.core.brokers.subscribers import BrokerSubscriber
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings

_COLUMNS = {"connection": "target.connection", "topic": topics.FIELD}
# A name can't end in `_file`, which would be another connection's `_FILE` variable.
_CONNECTION_NAME = re.compile(r"[a-z0-9_]+(?<!_file)", re.IGNORECASE | re.ASCII)


def broker_kind(broker: Broker, settings: Settings) -> TargetKind:
    return TargetKind(
        fields=BrokerSubscriber,
        open_courier=partial(BrokerCourier, broker),
        has_endpoint=True,
        columns=_COLUMNS | ({"max_length": "target.maxLength"} if broker.can_trim else {}),
        needs_operator=True,
        check_fields=partial(_check_fields, broker, settings),
    )


def _check_fields(
    broker: Broker, settings: Settings, new: Mapping[str, Any], columns: Mapping[str, Any]
) -> None:
    for name in ("connection", "topic"):
        if not columns[name]:
            raise InvalidInput(f"A {broker.name} target needs a {name}.", field=f"target.{name}")
    if {"connection", "target_kind"} & new.keys():
        if not _CONNECTION_NAME.fullmatch(columns["connection"]):
            raise InvalidInput(
                "A connection is a name such as `main`, for the setting ROWCAST_CONNECTION_MAIN. "
                "It has letters, digits and underscores, and doesn't end in `_file`.",
                field="target.connection",
            )
        broker.publisher_for(columns["connection"], settings, columns["timeout_ms"] / 1000)
    example = topics.TopicTemplate(columns["topic"]).fill("store", "order", "order.created")
    if fault := broker.topic_fault(example):
        raise InvalidInput(fault, field=topics.FIELD)
