import asyncio
import ssl

import pytest
import trustme
from msgspec.structs import replace

from rowcast.adapters.targets.flow.smtp import send_mail
from rowcast.core.errors import InvalidInput
from rowcast.core.flows.mail import Mail
from rowcast.core.flows.smtp_settings import SmtpSettings
from rowcast.core.settings import Settings
from tests.adapters.targets.flow.making import edit, make_flow, note, runs

MAIL = Mail("shop@example.com", ["ada@example.com", "bob@example.com"], b"Subject: s\r\n\r\ntext\r\n")
LOGIN = ("shop@example.com", "p@ss/w:rd")
IN_URL = "shop%40example.com:p%40ss%2Fw:rd"
# aiosmtpd warns of its own deprecated attribute, and of logins that it can't tell are encrypted.
pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")


@pytest.fixture(scope="module")
def ca():
    return trustme.CA()


@pytest.fixture
def tls(ca):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ca.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.fixture
def ca_file(ca, tmp_path):
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")


def read(url, sender="shop@example.com"):
    return SmtpSettings.of(Settings(smtp_url=url, email_from=sender))


def send(url, server, ca_file=None):
    return asyncio.run(send_mail(read(f"{url}127.0.0.1:{server.port}"), ca_file, MAIL, {}))


@pytest.mark.parametrize("scheme", ["smtp", "smtp+starttls", "smtps"])
def test_a_mail_goes_encrypted_and_logged_in(make_mail_server, tls, ca_file, scheme):
    options = {"implicit_tls": tls, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": tls}
    server = make_mail_server(login=LOGIN, auth_required=True, **options)
    assert send(f"{scheme}://{IN_URL}@", server, ca_file).error is None
    (envelope,) = server.envelopes
    assert (envelope.encrypted, envelope.rcpt_tos, server.logins) == (True, MAIL.recipients, [LOGIN])


def test_no_password_goes_to_a_server_without_tls_or_with_an_unknown_certificate(make_mail_server, tls):
    for scheme, options in (
        ("smtp+starttls", {}),
        ("smtp", {"tls_context": tls}),
        ("smtps", {"implicit_tls": tls}),
    ):
        server = make_mail_server(login=LOGIN, auth_require_tls=False, **options)
        assert send(f"{scheme}://{IN_URL}@", server).error == "smtp_tls"
        assert (server.logins, server.envelopes) == ([], [])


@pytest.mark.parametrize(
    ("url", "port", "encryption"),
    [
        ("smtp://user:password@mail.example.com", 587, "starttls"),
        ("smtp://user:password@10.0.0.5:25/", 25, "starttls"),
        ("smtp://user:password@localhost.example.com", 587, "starttls"),
        ("smtp://user:password@localhost:1025", 1025, "starttls_if_offered"),
        ("smtp://relay.example.com:25", 25, "starttls_if_offered"),
        ("smtp://user:password@mail.example.com:465", 465, "tls"),
        ("smtps://mail.example.com", 465, "tls"),
    ],
)
def test_a_login_to_another_machine_requires_tls(url, port, encryption):
    assert (read(url).port, read(url).encryption) == (port, encryption)


@pytest.mark.parametrize(
    "url", ["smtpx://h:25", "smtp://u:hunter2/x@h", "smtp://h?tls=0", "smtp://u:hunter2@"]
)
def test_a_bad_url_is_named_and_not_repeated(url):
    with pytest.raises(InvalidInput, match="ROWCAST_SMTP_URL") as caught:
        read(url)
    assert "hunter2" not in caught.value.message


@pytest.mark.parametrize("sender", ["Shop", "a@example.com, b@example.com", "Shop <>"])
def test_a_bad_sender_is_named(sender):
    with pytest.raises(InvalidInput, match="ROWCAST_EMAIL_FROM"):
        read("smtp://localhost", sender)


def test_a_wrong_password_is_named_and_retried(make_mail_server, tls, ca_file):
    outcome = send("smtp://shop:wrong@", make_mail_server(login=LOGIN, tls_context=tls), ca_file)
    assert (outcome.error, outcome.final, "login" in outcome.error_detail) == ("smtp_535", False, True)


@pytest.mark.parametrize(("code", "final"), [(550, True), (451, False)])
def test_refused_recipients_are_retried_only_if_the_refusal_is_temporary(mail_server, code, final):
    mail_server.refuse = lambda address: f"{code} no {address}"
    outcome = send("smtp://", mail_server)
    assert (outcome.error, outcome.final, "@" in outcome.error_detail) == (f"smtp_{code}", final, False)


def test_a_mail_that_reached_some_recipients_is_not_sent_again(mail_server):
    mail_server.refuse = lambda address: "550 no" if address.startswith("ada") else None
    assert send("smtp://", mail_server).error is None
    assert mail_server.envelopes[0].rcpt_tos == ["bob@example.com"]


def test_a_retried_mail_keeps_its_message_id_and_the_next_has_another(api, db, orders, drain, mail_server):
    replies = iter(["451 later", "250 OK", "250 OK"])
    mail_server.reply_to_data = lambda: next(replies)
    mail = {"type": "email", "to": "{{data.email}}", "subject": "s", "text": "t"}
    flow = make_flow(api, mail, mail)
    db.execute("insert into orders (id) values (1)")
    drain()
    first, again, second = (message["Message-ID"] for message in mail_server.messages)
    assert first == again != second
    assert [attempt["error"] for attempt in runs(api, flow)[0]["attempts"]] == ["smtp_451", None]


@pytest.mark.parametrize(("machine", "name"), [("3f2a9c", "example.com"), ("w1.shop.test", "w1.shop.test")])
def test_the_greeting_has_a_full_name(make_mail_server, tls, ca_file, monkeypatch, machine, name):
    monkeypatch.setattr("socket.gethostname", lambda: machine)
    server = make_mail_server(tls_context=tls, require_starttls=True)
    assert send("smtp+starttls://", server, ca_file).error is None
    assert server.greetings == [name, name]


def test_a_put_off_recipient_alone_is_retried_and_a_refused_one_is_shown(
    api, db, orders, drain, settings, make_mail_server, tls, ca_file
):
    server, asked = make_mail_server(tls_context=tls, require_starttls=True), []

    def refuse(address):
        asked.append(name := address.partition("@")[0])
        return {"gone": "550 no such user", "grey": asked.count("grey") == 1 and "451 later"}.get(name)

    server.refuse = refuse
    to = ["ada@example.com", "gone@example.com", "grey@example.com"]
    flow = make_flow(api, {"type": "email", "to": to, "subject": "s", "text": "t"})
    db.execute("insert into orders (id) values (1)")
    drain(replace(settings, smtp_url=f"smtp+starttls://127.0.0.1:{server.port}", ca_file=ca_file))
    assert asked == ["ada", "gone", "grey", "grey"]
    assert [(each.rcpt_tos, each.encrypted) for each in server.envelopes] == [(to[:1], True), (to[2:], True)]
    (run,) = runs(api, flow)
    assert [attempt["error"] for attempt in run["attempts"]] == ["smtp_451", None]
    assert run["actions"][0]["refusedRecipients"] == [{"index": 1, "code": 550}]
    assert "@" not in str(run)


def test_mending_an_address_and_retrying_mails_nobody_twice(api, db, orders, drain, mail_server):
    mail_server.refuse = lambda address: "450 unknown domain" if "typo" in address else None
    mail = {"type": "email", "to": "ada@example.com, bob@typo.example", "subject": "s", "text": "t"}
    flow = make_flow(api, mail)
    db.execute("insert into orders (id) values (1)")
    drain()
    edit(api, flow, actions=[note(), mail | {"to": "ada@example.com, bob@example.com"}])
    api.post("/api/deliveries/retry", json={"flowId": flow["id"]}).raise_for_status()
    drain()
    assert [each.rcpt_tos for each in mail_server.envelopes] == [["ada@example.com"], ["bob@example.com"]]
