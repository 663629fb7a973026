"""What a webhook's `requests`, content type, OAuth settings and certificates must satisfy."""

from collections.abc import Mapping
from typing import Any

import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.shaping.rules import check_rules
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.request_rules import RequestRule, path_secret_names
from rowcast.core.webhooks.tls import ClientCertificate, check_client_certificate, read_certificates


def check_requests(new: Mapping[str, Any], columns: Mapping[str, Any]) -> None:
    if new.get("requests"):
        rules = msgspec.convert(new["requests"], list[RequestRule])
        check_rules(rules)
        if columns["public"] and path_secret_names(rules):
            raise InvalidInput("A public subscription can't use named secrets.", field="requests")
    if columns["delete_old_keys"] and not (columns["requests"] and columns["ordered"]):
        message = (
            "deleteOldKeys needs `requests`, and `ordered: true`, "
            "without which a late update could bring the old key back."
        )
        raise InvalidInput(message, field="deleteOldKeys")
    sends_one_cloud_event = (columns["target_kind"], columns["format"]) == ("webhook", "cloudevents")
    if columns["content_type"] != "application/json" and not sends_one_cloud_event:
        message = f"{columns['content_type']} is only for a webhook target with the format cloudevents."
        raise InvalidInput(message, field="contentType")


def check_credentials(policy: OutboundPolicy, new: Mapping[str, Any], columns: Mapping[str, Any]) -> None:
    if oauth2 := new.get("oauth2"):
        policy.check_url(oauth2["tokenUrl"], field="target.oauth2.tokenUrl")
        for name in ("clientId", "clientSecret"):
            if not oauth2[name] or not oauth2[name].isprintable():
                raise InvalidInput(f"{name} must be text on one line.", field=f"target.oauth2.{name}")
    if columns["oauth2"] and (columns["bearer"] or "authorization" in map(str.lower, columns["headers"])):
        message = "The OAuth token is sent as Authorization. Leave out that header, and the bearer."
        raise InvalidInput(message, field="target.oauth2")
    if client := new.get("client_certificate"):
        # A saved key that can't be decrypted is kept as it is, and `new` has a stand-in for it.
        if client["key"] != columns["client_certificate"]["key"]:
            read_certificates(client["certificate"], "target.clientCertificate.certificate")
        else:
            check_client_certificate(ClientCertificate(**client), "target.clientCertificate")
    if new.get("ca_certificate") is not None:
        read_certificates(new["ca_certificate"], "target.caCertificate")
    has_certificate = columns["client_certificate"] or columns["ca_certificate"]
    if has_certificate and not columns["url"].lower().startswith("https:"):
        raise InvalidInput("A target with a certificate needs an https:// URL.", field="target.url")
