"""Shows a subscription's columns to a caller, without the secrets that the caller may not see."""

from msgspec import UNSET, convert

from rowcast.api.operations.base.context import Context
from rowcast.api.operations.base.etags import make_etag
from rowcast.api.operations.subscriptions import subscribers
from rowcast.api.operations.subscriptions.batch_shapes import Batch
from rowcast.api.operations.subscriptions.request_shapes import ShownClientCertificate, ShownOAuth2
from rowcast.api.operations.subscriptions.shapes import Subscription, Target
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.core.encryption import is_encrypted
from rowcast.core.webhooks.kept_answers import HIDDEN
from rowcast.core.webhooks.request_rules import RequestRule
from rowcast.core.webhooks.signing import standard_secret


def present(context: Context, row: Columns) -> Subscription:
    shown = {name: row[name] for name in Subscription.__struct_fields__ if name != "target"}
    shown["batch"] = convert(row["batch"], Batch | None)
    shown["requests"] = convert(row["requests"], list[RequestRule] | None)
    may_see = "settings:write" in context.caller.scopes
    shown["headers"] = {
        name: value if may_see and not is_encrypted(value) else HIDDEN
        for name, value in row["headers"].items()
    }
    subscription = Subscription(**shown, target=_target(context, row))
    subscription.etag = make_etag(row["id"], row["edit_count"])
    return subscription


def _target(context: Context, row: Columns) -> Target:
    target = Target(row["target_kind"], row["url"])
    for name in ("connection", "topic", "max_length", "ca_certificate"):
        setattr(target, name, row[name] or UNSET)
    if row["oauth2"]:
        target.oauth2 = convert(row["oauth2"], ShownOAuth2)
    if row["client_certificate"]:
        target.client_certificate = ShownClientCertificate(row["client_certificate"]["certificate"])
    if target.kind == "agent":
        target.bearer_set = row["bearer"] is not None
    # A broker's messages are not signed.
    if target.url and (secret := subscribers.shown_secret(context, row)):
        target.secret, target.standard_secret = secret, standard_secret(secret)
    return target
