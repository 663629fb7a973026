"""Webhooks and agents as a kind of target."""

from rowcast.adapters.delivering.target_kinds import TargetKind
from rowcast.adapters.targets.webhook.checks import check_webhook
from rowcast.adapters.targets.webhook.courier import WebhookCourier
from rowcast.core.settings import Settings
from rowcast.core.webhooks.outbound import OutboundPolicy
from rowcast.core.webhooks.subscribers import WebhookSubscriber

COLUMNS = {
    "url": "target.url",
    "bearer": "target.bearer",
    "headers": "headers",
    "requests": "requests",
    "batch": "batch",
    "delete_old_keys": "deleteOldKeys",
    "content_type": "contentType",
    "oauth2": "target.oauth2",
    "client_certificate": "target.clientCertificate",
    "ca_certificate": "target.caCertificate",
}


def webhook_kind(settings: Settings) -> TargetKind:
    policies = {public: OutboundPolicy.from_settings(settings, public=public) for public in (False, True)}
    return TargetKind(
        fields=WebhookSubscriber,
        open_courier=WebhookCourier,
        has_endpoint=True,
        columns=COLUMNS,
        check_fields=lambda new, columns: check_webhook(
            policies[columns["public"]], settings.brand, new, columns
        ),
        check_address=lambda url, is_public: policies[is_public].check_url(url, field="url"),
    )
