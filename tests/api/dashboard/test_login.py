"""The login as HTTP sees it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rowcast.api.operations.access.logins import MOST_GUESSES, login_link

OWN_PAGE = {"X-Requested-With": "rowcast"}


@pytest.fixture
def visitor(server):
    client = server.client_with(None)
    client.headers.update(OWN_PAGE)
    return client


def log_in(client, token, **options):
    return client.post("/api/login", json={"token": token}, **options)


def link_code(server, token):
    link = server.call(lambda context: login_link(context.runtime, token, server.url))
    address, code = link.split("#/login?code=")
    assert address == server.url + "/"
    return code


def test_the_cookie_is_hidden_from_scripts_and_is_not_what_the_database_keeps(server, visitor, db):
    token = server.token()
    cookie = log_in(visitor, f" {token}\n").headers["set-cookie"]

    assert cookie.split("; ")[1:] == ["Max-Age=43200", "HttpOnly", "SameSite=Strict"]
    assert token not in cookie
    (kept,) = db.execute("select l::text from rowcast.logins l").fetchone()
    assert visitor.cookies["rowcast_login"] not in kept
    assert visitor.get("/api/events").status_code == 200


@pytest.mark.parametrize("sign", [{"X-Forwarded-Proto": "https"}, {"Origin": "https://events.example.com"}])
def test_the_cookie_is_secure_under_https(server, visitor, sign):
    assert log_in(visitor, server.token(), headers=sign).headers["set-cookie"].endswith("; Secure")


def test_a_login_has_its_tokens_scopes_and_store(server, visitor):
    log_in(visitor, server.token("events:read", store="acme"))

    assert visitor.get("/api/login").json()["identity"]["storeId"] == "acme"
    assert visitor.get("/api/events").status_code == 200
    assert visitor.get("/api/events?storeId=default").status_code == 404
    assert visitor.get("/api/subscriptions").status_code == 403


def test_requests_that_another_page_could_send_are_refused(server, visitor, db):
    token = server.token()
    log_in(visitor, token)
    del visitor.headers["X-Requested-With"]

    forgeries = [
        {},
        {**OWN_PAGE, "Sec-Fetch-Site": "cross-site"},
        {**OWN_PAGE, "Sec-Fetch-Site": "same-site"},
    ]
    for headers in forgeries:
        assert visitor.post("/api/tokens", json={}, headers=headers).status_code == 403
        assert visitor.get("/api/events", headers=headers).status_code == 403
        assert visitor.delete("/api/login", headers=headers).status_code == 403
        assert log_in(server.client_with(None), token, headers=headers).status_code == 403
    preflight = {"Origin": "https://other.example.com", "Access-Control-Request-Method": "POST"}
    assert "access-control-allow-origin" not in visitor.options("/api/tokens", headers=preflight).headers
    assert db.execute("select count(*) from rowcast.tokens").fetchone().count == 1
    assert visitor.post("/api/tokens", json={}, headers=OWN_PAGE).status_code == 201


@pytest.mark.parametrize(
    "ending", ["update rowcast.tokens set revoked_at = now()", "update rowcast.logins set expires_at = now()"]
)
def test_revocation_and_expiry_end_a_login(server, visitor, db, ending):
    log_in(visitor, server.token())
    db.execute(ending)

    assert visitor.get("/api/events").status_code == 401
    assert visitor.get("/api/login").json() is None


def test_a_copy_of_the_cookie_is_useless_after_logging_out_or_in_again(server, visitor):
    token = server.token()
    for end in (lambda: log_in(visitor, token), lambda: visitor.delete("/api/login")):
        log_in(visitor, token)
        copy = {**OWN_PAGE, "Cookie": f"rowcast_login={visitor.cookies['rowcast_login']}"}
        assert server.client_with(None).get("/api/me", headers=copy).status_code == 200
        end()
        assert server.client_with(None).get("/api/me", headers=copy).status_code == 401
    assert not visitor.cookies


def test_guesses_are_limited_across_servers_however_they_race(server, make_server, settings, db):
    clients = [each.client_with(None) for each in (server, make_server(settings))]
    with ThreadPoolExecutor(6) as pool:
        guesses = pool.map(
            lambda n: log_in(clients[n % 2], f"rc_{n}", headers=OWN_PAGE), range(MOST_GUESSES + 4)
        )
        assert sorted(answer.status_code for answer in guesses) == [401] * MOST_GUESSES + [429] * 4

    token = server.token()
    refused = log_in(clients[0], token, headers=OWN_PAGE)
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")
    assert "Too many failed logins" in refused.json()["error"]
    assert log_in(clients[0], token, headers={**OWN_PAGE, "X-Forwarded-For": "192.0.2.1"}).status_code == 204
    db.execute("update rowcast.login_guesses set expires_at = now()")
    assert log_in(clients[0], token, headers=OWN_PAGE).status_code == 204


def test_good_logins_are_not_counted_as_guesses(server, visitor):
    token = server.token()
    assert {log_in(visitor, token).status_code for _ in range(MOST_GUESSES + 1)} == {204}


def test_a_link_works_once_and_in_time_and_is_no_cookie(server, visitor, db):
    token = server.token()
    code = link_code(server, token)

    assert visitor.get("/api/me", headers={"Cookie": f"rowcast_login={code}"}).status_code == 401
    assert visitor.post("/api/login", json={"code": code}).status_code == 204
    assert visitor.post("/api/login", json={"code": code}).status_code == 401
    late = link_code(server, token)
    db.execute("update rowcast.logins set expires_at = now() where kind = 'link'")
    assert visitor.post("/api/login", json={"code": late}).status_code == 401


def test_malformed_credentials_are_refused_cleanly(visitor):
    for body in (
        b"{",
        b"[]",
        b'{"token": 5}',
        b'{"token": "\\u0000"}',
        b'{"code": "\\ud800"}',
        b'{"user": "a"}',
    ):
        assert visitor.post("/api/login", content=body).status_code == 400
    assert visitor.post("/api/login").status_code == 401
    assert visitor.get("/api/me", headers={b"Cookie": b'rowcast_login="\xff\\000%00%ff'}).status_code == 401
