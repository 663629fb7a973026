"""What a webhook's or agent's own fields must satisfy before they are saved."""

from collections.abc import Mapping
from typing import Any

from rowcast.adapters.targets.webhook.request_checks import check_credentials, check_requests
from rowcast.core.encryption import is_encrypted
from rowcast.core.errors import InvalidInput
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.request_headers import check_bearer, check_headers
from rowcast.core.webhooks.signing import signing_key


def check_webhook(
    policy: OutboundPolicy, brand: str, new: Mapping[str, Any], columns: Mapping[str, Any]
) -> None:
    if not columns["url"]:
        raise InvalidInput("Give the URL to send to.", field="target.url")
    if "url" in new:
        policy.check_url(new["url"], field="target.url")
    if "headers" in new:
        check_headers(new["headers"], brand)
    if new.get("secret"):
        check_secret(new["secret"], "target.secret")
    if new.get("bearer") is not None:
        check_bearer(new["bearer"], "target.bearer")
    if columns["bearer"] and {"bearer", "headers", "target_kind"} & new.keys():
        _check_bearer_fits(columns)
    if columns["batch"] and columns["requests"]:
        message = "A batch is one array of envelopes, which `requests` can't shape. Give only one of the two."
        raise InvalidInput(message, field="batch" if "batch" in new else "requests")
    check_requests(new, columns)
    check_credentials(policy, new, columns)


def check_secret(secret: str, field: str) -> None:
    if is_encrypted(secret):
        raise InvalidInput("This is a secret's encrypted form. Give the secret itself.", field=field)
    try:
        signing_key(secret)
    except InvalidInput as error:
        raise InvalidInput(error.message, field=field) from None


def _check_bearer_fits(columns: Mapping[str, Any]) -> None:
    if columns["target_kind"] != "agent":
        message = "Only an agent target takes a bearer. For a webhook, add an Authorization header."
        raise InvalidInput(message, field="target.bearer")
    for name in columns["headers"]:
        if name.lower() == "authorization":
            message = f"The target's bearer is sent as {name}. Give the bearer or the header, not both."
            raise InvalidInput(message, field=f"headers.{name}")
