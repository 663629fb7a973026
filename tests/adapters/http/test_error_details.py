"""What a user reads about a delivery, from a row's write to the receiver and back through the API."""

import socket
import ssl

import pytest
import trustme
from msgspec.structs import replace

from tests.adapters.shop import add_orders, subscribe, track_orders


def hang_up(request):
    raise ConnectionAbortedError


async def no_such_name(host):
    raise socket.gaierror


@pytest.mark.parametrize("kind", ["httpx", "native"])
def test_https_is_delivered_and_each_failure_names_its_cause(
    db, api, settings, drain, make_receiver, tmp_path, kind
):
    trusted = trustme.CA()
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")

    def https_receiver(ca=trusted, name="127.0.0.1", **options):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        ca.issue_cert(name).configure_cert(context)
        return make_receiver(tls=context, **options)

    track_orders(db)
    good = https_receiver()
    # A port that is bound but doesn't listen refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        expected = {
            good.url: None,
            "https://unknown.test/": "The host name did not resolve.",
            f"https://127.0.0.1:{closed.getsockname()[1]}/": "The connection was refused.",
            https_receiver(respond=hang_up).url: "The connection was dropped before an answer came.",
            https_receiver(name="other.test").url: "The certificate was not accepted: IP address mismatch.",
            https_receiver(ca=trustme.CA()).url: (
                "The certificate was not accepted: unable to get local issuer certificate."
            ),
        }
        ids = {url: subscribe(db, url).id for url in expected}
        needs_secret = subscribe(db, good.url, headers={"X-Key": "{{secrets.CRM}}"})
        add_orders(db, 1)
        options = {"allow_targets": ("127.0.0.1", "*.test"), "ca_file": str(tmp_path / "ca.pem")}
        drain(replace(settings, sender=kind, retry_schedule=(60,), **options), resolver=no_such_name)

    def detail(subscription_id):
        (delivery,) = api.get(f"/api/deliveries?subscriptionId={subscription_id}").json()["deliveries"]
        return delivery["errorDetail"]

    assert {url: detail(each) for url, each in ids.items()} == expected
    assert "CRM" in detail(needs_secret.id)
    assert [request.json()["subject"] for request in good.requests] == ["order/1"]
