"""The names of bus topics. `rowcast.publish_event` applies the same rule."""

import re

from rowcast.core.errors import InvalidInput

_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,199}")


def check_bus_topic(topic: str, field: str = "topic") -> None:
    """Refuses a name to which nothing could ever be published."""
    if not _NAME.fullmatch(topic):
        raise InvalidInput(
            f"{topic[:200]!r} is not a bus topic. A bus topic is up to 200 letters, digits and the marks "
            "_ . : -, such as infra.alerts, and takes no wildcard.",
            field=field,
        )
