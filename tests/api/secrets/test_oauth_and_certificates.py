import base64
import json
import ssl
import subprocess
from urllib.parse import parse_qsl, unquote_plus

import psycopg
import pytest
import trustme
from msgspec.structs import replace

from rowcast.api.operations.operator.apply.applying import apply
from rowcast.api.operations.operator.keys import rewrap
from rowcast.core.encryption import generate_key
from tests.api.secrets.signing import ok
from tests.support.waiting import wait_for

CLIENT_SECRET = "hush: +é/client"
both_senders = pytest.mark.parametrize("sender", ["httpx", "native"])


class Authority:
    def __init__(self):
        self._ca = trustme.CA()
        self.pem = self._ca.cert_pem.bytes().decode()

    def client(self, name):
        issued = self._ca.issue_cert(name)
        return {
            "certificate": issued.cert_chain_pems[0].bytes().decode(),
            "key": issued.private_key_pem.bytes().decode(),
        }

    def server(self):
        """A context that demands a client certificate from this authority."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._ca.issue_cert("127.0.0.1").configure_cert(context)
        self._ca.configure_trust(context)
        context.verify_mode = ssl.CERT_REQUIRED
        return context


class Issuer:
    """A token endpoint, and the check that its tokens' receiver makes."""

    def __init__(self, make_receiver, tls=None):
        self.valid, self.issued, self.takes_basic, self.life = set(), 0, True, 3600
        self.endpoint = make_receiver(self._issue, tls)
        self.target = make_receiver(self._check, tls)
        self.settings = {"tokenUrl": self.endpoint.url, "clientId": "shop 1", "clientSecret": CLIENT_SECRET}

    def _issue(self, request):
        form = dict(parse_qsl(request.body.decode()))
        given = [form.get("client_id"), form.get("client_secret")]
        if self.takes_basic:
            pair = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
            given = list(map(unquote_plus, pair.split(":")))
        if given != ["shop 1", CLIENT_SECRET] or form["grant_type"] != "client_credentials":
            return 401, {}, json.dumps({"error": "invalid_client", "error_description": str(given)}).encode()
        self.issued += 1
        # Real tokens are often longer than the part of an answer that is usually kept.
        self.valid.add(token := f"token-{self.issued}-" + "x" * 2000)
        return 200, {}, json.dumps({"access_token": token, "expires_in": str(self.life)}).encode()

    def _check(self, request):
        authorization = request.headers["authorization"]
        return (
            200 if authorization.removeprefix("Bearer ") in self.valid else (401, {}, authorization.encode())
        )


@pytest.fixture(scope="module")
def authority():
    return Authority()


def create(api, target, **fields):
    body = {"name": "erp", "topics": ["order.*"], "target": target, "retries": 1} | fields
    return ok(api.post("/api/subscriptions", json=body))


def ping(api, subscription):
    return ok(api.post(f"/api/subscriptions/{subscription['id']}/test"))["delivery"]


@both_senders
def test_a_token_is_shared_until_it_expires_or_is_revoked(
    api, db, emit, make_receiver, make_worker, settings, sender
):
    issuer = Issuer(make_receiver)
    oauth2 = issuer.settings | {"scope": "a b", "audience": "erp"}
    create(api, {"url": issuer.target.url, "oauth2": oauth2}, keepResponses=True)
    make_worker(replace(settings, sender=sender))
    seen = set()

    def send(count):
        """How many tokens have been issued once these have ended, and their errors."""
        emit(count)
        query = "select id, error from rowcast.deliveries where status <> 'pending' and id <> all (%s)"
        wait_for(lambda: len(db.execute(query, [list(seen)]).fetchall()) == count)
        ended = dict(map(tuple, db.execute(query, [list(seen)])))
        seen.update(ended)
        return issuer.issued, set(ended.values())

    assert (send(20), send(1), len(issuer.target.requests)) == ((1, {None}), (1, {None}), 21)
    assert issuer.endpoint.requests[0].body == b"grant_type=client_credentials&scope=a+b&audience=erp"

    issuer.valid.clear()
    assert send(20) == (2, {None})

    issuer.valid.clear()
    issuer.takes_basic, issuer.life = False, 0.001
    assert send(1) == (3, {None})

    # That token has expired by now, and is replaced before the receiver has to refuse it.
    issuer.valid.clear()
    issuer.life, request_count = 3600, len(issuer.target.requests)
    assert (send(1), len(issuer.target.requests)) == ((4, {None}), request_count + 1)

    issuer.target.respond = lambda request: (401, {}, request.headers["authorization"].encode())
    assert (send(1), len(issuer.target.requests)) == ((5, {"http_401"}), request_count + 3)
    assert (
        ok(api.get("/api/deliveries?status=failed"))["deliveries"][0]["responseBody"] == "Bearer [redacted]"
    )


def test_an_attempt_without_a_token_says_why(api, db, make_receiver):
    issuer = Issuer(make_receiver)
    subscription = create(
        api, {"url": issuer.target.url, "oauth2": issuer.settings | {"clientSecret": "old"}}
    )
    assert ping(api, subscription)["errorDetail"] == "The token endpoint answered 401 (invalid_client)."
    for answer, detail in [
        (410, "The token endpoint answered 410."),
        ((302, {"location": issuer.target.url}, b""), "The token endpoint answered 302."),
        ((200, {}, b"<html>"), "The token endpoint's answer held no usable access_token."),
        (
            (200, {}, rb'{"access_token": "a\r\nb"}'),
            "The token endpoint's answer held no usable access_token.",
        ),
    ]:
        issuer.endpoint.respond = lambda request, answer=answer: answer
        failed = ping(api, subscription)
        assert (failed["error"], failed["responseStatus"], failed["errorDetail"]) == ("oauth", None, detail)
    assert issuer.target.requests == []


def test_a_public_subscriptions_token_url_obeys_the_public_policy(make_server, settings, db, make_receiver):
    issuer = Issuer(make_receiver)
    only_target = replace(settings, portal_allow_targets=(f"127.0.0.1:{issuer.target.server_port}",))
    strict, lenient = make_server(only_target).client(), make_server(settings).client()
    target = {"url": issuer.target.url, "oauth2": issuer.settings}
    refusal = strict.post(
        "/api/subscriptions", json={"name": "n", "topics": ["*"], "target": target, "public": True}
    )
    assert refusal.json()["field"] == "target.oauth2.tokenUrl"
    assert "outbound policy" in ping(strict, create(lenient, target, public=True))["errorDetail"]
    assert issuer.endpoint.requests == []
    assert ping(strict, create(strict, target))["status"] == "delivered"


@both_senders
def test_each_target_presents_its_own_certificate(make_server, settings, make_receiver, authority, sender):
    api = make_server(replace(settings, sender=sender)).client()
    receiver = make_receiver(tls=authority.server())
    stranger = Authority()

    def target(client, ca=authority.pem):
        return create(api, {"url": receiver.url, "clientCertificate": client, "caCertificate": ca})

    one, two = target(authority.client("one.test")), target(authority.client("two.test"))
    assert [ping(api, each)["status"] for each in (one, two, one)] == ["delivered"] * 3
    names = [each.client_certificate["subjectAltName"][0][1] for each in receiver.requests]
    assert names == ["one.test", "two.test", "one.test"]

    # Their connections are still open, and must serve none of these.
    for refused, detail in [
        (target(None), "certificate required"),
        (target(stranger.client("one.test")), "unknown ca"),
        (target(authority.client("one.test"), ca=None), "The certificate was not accepted"),
        (target(authority.client("one.test"), ca=stranger.pem), "The certificate was not accepted"),
    ]:
        failed = ping(api, refused)
        assert failed["error"] == "network"
        # The server's alert is lost if its reset of the connection arrives first.
        assert detail in failed["errorDetail"] or "dropped" in failed["errorDetail"]
    assert len(receiver.requests) == 3


def test_credentials_are_write_only_and_stay_with_their_host(api, db, make_receiver, authority):
    issuer, client = Issuer(make_receiver, authority.server()), authority.client("one.test")
    target = {"url": issuer.target.url, "oauth2": issuer.settings, "clientCertificate": client}
    created = create(api, target | {"caCertificate": authority.pem})
    path = f"/api/subscriptions/{created['id']}"
    assert created["target"]["clientCertificate"] == {"certificate": client["certificate"].strip()}
    assert created["target"]["oauth2"].keys() == {"tokenUrl", "clientId", "scope", "audience"}

    assert ok(api.patch(path, json=created)) == created
    shown = created["target"]["oauth2"]
    ok(api.patch(path, json={"target": {"url": issuer.target.url + "/2", "oauth2": shown | {"scope": "s"}}}))
    assert ping(api, created)["status"] == "delivered"

    moved, bare = {"url": issuer.endpoint.url}, {"certificate": client["certificate"]}
    combined = client["certificate"] + client["key"]
    for changes, field in [
        (moved, "oauth2.clientSecret"),
        (moved | {"oauth2": shown, "clientCertificate": client}, "oauth2.clientSecret"),
        ({"oauth2": shown | {"tokenUrl": issuer.target.url}}, "oauth2.clientSecret"),
        (moved | {"oauth2": issuer.settings}, "clientCertificate.key"),
        (moved | {"oauth2": None, "clientCertificate": bare}, "clientCertificate.key"),
        ({"clientCertificate": {"certificate": authority.pem}}, "clientCertificate.key"),
        ({"clientCertificate": client | {"key": "key.pem"}}, "clientCertificate.key"),
        ({"clientCertificate": client | {"key": "[redacted]"}}, "clientCertificate.key"),
        ({"clientCertificate": client | {"certificate": combined}}, "clientCertificate.certificate"),
        ({"caCertificate": "ca.pem"}, "caCertificate"),
        ({"kind": "agent", "bearer": "b"}, "oauth2"),
        (target | {"url": issuer.target.url.replace("https", "http")}, "url"),
    ]:
        answer = api.patch(path, json={"target": changes})
        assert (answer.status_code, answer.json().get("field")) == (400, f"target.{field}"), changes
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="has credentials"):
        db.execute("select rowcast.subscribe('erp', '{order.*}', %s)", [moved["url"]])
    db.execute("select rowcast.subscribe('erp', '{order.*}', %s)", [issuer.target.url])

    ok(api.patch(path, json={"target": target | moved}))
    events = str(db.execute("select * from rowcast.inbox").fetchall())
    for text in (events, api.get(path).text):
        assert "hush" not in text
        assert "PRIVATE KEY" not in text
    api.delete(path)
    kept = db.execute("select oauth2, client_certificate, ca_certificate, requests from rowcast.subscribers")
    assert tuple(kept.fetchone()) == (None,) * 4


def test_credentials_from_a_file_are_encrypted_at_rest(
    settings, operate, make_server, make_receiver, authority, postgres_binaries, drain, emit, db
):
    issuer, client = Issuer(make_receiver, authority.server()), authority.client("one.test")
    manifest = f"""
        [[subscriptions]]
        name = "erp"
        topics = ["order.*"]
        content_type = "application/cloudevents+json"
        requests = [{{ method = "PUT", body = {{ rate = 0.12345678901234567890 }} }}]
        [subscriptions.target]
        url = "{issuer.target.url}"
        oauth2.tokenUrl = "{issuer.endpoint.url}"
        oauth2.client_id = "shop 1"
        oauth2.clientSecret = "{CLIENT_SECRET}"
        clientCertificate = {{ certificate = "${{CERTIFICATE}}", key = "${{KEY}}" }}
        ca_certificate = "${{CA}}"
        """.encode()
    environment = {"CERTIFICATE": client["certificate"], "KEY": client["key"], "CA": authority.pem}
    first, second = generate_key(), generate_key()

    def with_keys(*keys):
        return replace(settings, encryption_keys=keys)

    def applied(*keys, content=manifest):
        return str(
            operate(apply, content, environment, prune=False, dry_run=False, settings=with_keys(*keys))
        )

    def secrets_in_dump():
        command = [postgres_binaries / "pg_dump", "--data-only", settings.database_url]
        dump = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return [text for text in ("hush", "PRIVATE KEY") if text in dump]

    assert "hush" not in applied()
    assert secrets_in_dump() == ["hush", "PRIVATE KEY"]
    operate(rewrap, settings=with_keys(first))
    assert (secrets_in_dump(), applied(first)) == ([], "[]")
    assert "target.oauth2 changes (hidden)" in applied(first, content=manifest.replace(b"hush", b"hush-2"))
    applied(first)
    assert secrets_in_dump() == []

    # Without the key, the delivery waits, and an edit keeps what it can't read.
    emit()
    drain(with_keys(second))
    assert [tuple(row) for row in db.execute("select status, attempt from rowcast.deliveries")] == [
        ("pending", 0)
    ]
    api = make_server(with_keys(second)).client()
    (read,) = ok(api.get("/api/subscriptions"))["subscriptions"]
    for enabled in (False, True):
        ok(api.patch(f"/api/subscriptions/{read['id']}", json={"target": read["target"], "enabled": enabled}))

    operate(rewrap, settings=with_keys(second, first))
    db.execute("update rowcast.pending_deliveries set next_attempt_at = now()")
    drain(with_keys(second))
    assert [each.body for each in issuer.target.requests] == [b'{"rate":0.12345678901234567890}']
    assert db.execute("select status from rowcast.deliveries").fetchone().status == "delivered"
