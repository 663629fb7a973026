"""What a worker needs to know of a flow or a function in order to run its actions."""

import msgspec

from rowcast.core.webhooks.subscribers import SigningSubscriber


class FlowSubscriber(SigningSubscriber, frozen=True):
    # JSON. It is null for a function, which returns its actions when it is called.
    actions: msgspec.Raw
