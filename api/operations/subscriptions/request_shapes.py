"""The parts of a subscription that shape its requests, and that prove who sends them."""

from typing import Annotated

from msgspec import Meta

from rowcast.api.operations.base.inputs import Input, Output
from rowcast.core.webhooks.request_rules import RequestRule

Requests = Annotated[
    list[RequestRule],
    Meta(
        max_length=20, description="The first entry whose `topics` fit, or that has none, shapes the request."
    ),
]
DeleteOldKeys = Annotated[
    bool,
    Meta(description="With `requests`: when a row's key changes, also deliver the old key as `deleted`."),
]
Pem = Annotated[str, Meta(min_length=1, max_length=32_000, description="PEM text.")]
PrivateKey = Annotated[str, Meta(min_length=1, max_length=16_000, description="PEM text. Never shown again.")]
ClientSecret = Annotated[str, Meta(min_length=1, max_length=4000, description="Never shown again.")]
_Text = Annotated[str, Meta(min_length=1, max_length=2000)]


class OAuth2Changes(Input, kw_only=True):
    """Replaces the saved settings. `clientSecret` may be left out, unless a host changes."""

    token_url: Annotated[str, Meta(examples=["https://login.example.com/oauth/token"])]
    client_id: _Text
    client_secret: ClientSecret | None = None
    scope: _Text | None = None
    audience: _Text | None = None


class NewOAuth2(OAuth2Changes, kw_only=True):
    """OAuth 2.0 client credentials."""

    client_secret: ClientSecret


class ClientCertificateChanges(Input, kw_only=True):
    """`key` may be left out, unless the target's host changes."""

    certificate: Pem
    key: PrivateKey | None = None


class NewClientCertificate(ClientCertificateChanges, kw_only=True):
    """For mutual TLS. Intermediate certificates follow the client's own."""

    key: PrivateKey


class ShownOAuth2(Output):
    token_url: str
    client_id: str
    scope: str | None
    audience: str | None


class ShownClientCertificate(Output):
    certificate: str
