import subprocess
import threading

import psycopg
import pytest
from msgspec.structs import replace

from rowcast.api import App, Harness, Wait, Webhook
from rowcast.api.operations.operator.apply.applying import apply
from rowcast.api.operations.operator.doctor import diagnose
from rowcast.api.operations.operator.keys import rewrap
from rowcast.core.encryption import Keyring, generate_key
from tests.api.secrets.signing import add_flow, add_subscription, ok, signers
from tests.support.waiting import wait_for

OLD, NEW = generate_key(), generate_key()
SIGNING = ["hush-first", "hush-second", "hush-third"]
AN_HOUR = {"type": "wait", "seconds": 3600}


@pytest.fixture
def with_keys(settings):
    return lambda *keys: replace(settings, encryption_keys=keys)


@pytest.fixture
def dump(settings, postgres_binaries):
    command = [postgres_binaries / "pg_dump", "--data-only", settings.database_url]
    return lambda: subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def findings(operate):
    """What `doctor` says about secrets, as `level: text cure`."""

    def find(settings):
        found = [f"{each.level}: {each.text} {each.cure}" for each in operate(diagnose, settings=settings)]
        return "\n".join(line for line in found if "ecret" in line)

    return find


def add_agent(api, url):
    """A subscription with a bearer, a header, a named secret and two replaced secrets."""
    ok(api.put("/api/secrets/CRM", json={"value": "hush-named"}))
    target = {"kind": "agent", "secret": SIGNING[0], "bearer": "hush-bearer"}
    path = add_subscription(api, url, target=target, headers={"X-Key": "hush-header {{secrets.CRM}}"})
    for secret in SIGNING[1:]:
        ok(api.post(f"{path}/rotate-secret", json={"secret": secret}))
    return path


def assert_from_agent(request):
    assert signers(request, SIGNING) == SIGNING
    assert request.headers["authorization"] == "Bearer hush-bearer"
    assert request.headers["x-key"] == "hush-header hush-named"


def make_due(db):
    db.execute("""
        update rowcast.pending_deliveries
        set next_attempt_at = now(),
            progress = jsonb_set(progress, '{wait,until}', to_jsonb(now()), false)""")


def edits_and_health(db):
    return [
        db.execute(query).fetchall()
        for query in (
            "select id, revision, updated_at from rowcast.subscribers order by id",
            "select name, updated_at from rowcast.secrets order by name",
            "select subscriber_id, failure_count, reset_count from rowcast.subscriber_states order by 1",
            "select (select count(*) from rowcast.inbox) + (select count(*) from rowcast.events)",
        )
    ]


@pytest.mark.parametrize("keys_come", ["first", "later"])
def test_a_dump_holds_no_secret(
    keys_come, db, with_keys, make_server, make_receiver, receiver, emit, dump, make_cli, findings
):
    at_first = with_keys(NEW) if keys_come == "first" else with_keys()
    api, refusing, app = make_server(at_first).client(), make_receiver(lambda request: 400), App()
    agent = add_agent(api, receiver.url)
    waiting = add_flow(
        api, AN_HOUR, {"type": "webhook", "url": f"{receiver.url}/flow", "bearer": "hush-flow"}
    )
    add_flow(api, {"type": "webhook", "url": refusing.url, "bearer": "hush-dead"})
    db.execute("update rowcast.subscribers set retries = 1")
    subscribe = "select secret from rowcast.subscribe('sql', '{none.*}', 'https://crm.example.com/')"
    (from_sql,) = db.execute(subscribe).fetchone()

    @app.on("order.placed")
    def remind(event):
        return [Wait(3600), Webhook(f"{receiver.url}/function", "hush-function")]

    harness = Harness(at_first, app)
    emit()
    harness.drain()
    assert_from_agent(*receiver.requests)
    flow_secret = ok(api.get(waiting))["secret"]

    if keys_come == "later":
        assert dump().count("hush-") == 11
        assert "warning: Secrets are stored as plain text" in findings(with_keys())
        assert "rowcast keys generate" in findings(with_keys())
        assert "rowcast keys rewrap" in findings(with_keys(NEW))
        before = edits_and_health(db)
        assert "15. On it now: 15." in make_cli(with_keys(NEW))("keys", "rewrap").stdout
        assert edits_and_health(db) == before

    dumped = dump()
    assert "X-Key" in dumped
    for secret in "hush-", from_sql, flow_secret, NEW:
        assert secret not in dumped
    assert db.execute(subscribe).fetchone() == (None,)
    assert findings(with_keys(NEW)).startswith("ok: Secrets are encrypted")

    shown = ok(make_server(with_keys(NEW)).client().get(agent))
    assert (shown["target"]["secret"], shown["headers"]) == (
        SIGNING[2],
        {"X-Key": "hush-header {{secrets.CRM}}"},
    )
    make_due(db)
    Harness(with_keys(NEW), app).drain()
    sent = {request.path: request for request in receiver.requests[1:]}
    assert sent["/hook/function"].headers["authorization"] == "Bearer hush-function"
    assert sent["/hook/flow"].headers["authorization"] == "Bearer hush-flow"
    assert signers(sent["/hook/flow"], [flow_secret]) == [flow_secret]


def test_a_worker_that_is_given_keys_encrypts_what_is_plain(db, api, with_keys, receiver, emit, drain, dump):
    add_agent(api, receiver.url)
    add_flow(api, AN_HOUR, {"type": "webhook", "url": receiver.url, "bearer": "hush-flow"})
    emit()
    drain()
    drain(with_keys(NEW))
    assert "hush-" not in dump()


def test_keys_rotate_under_load(db, with_keys, make_server, make_worker, receiver, emit, operate, drain):
    api = make_server(with_keys(OLD)).client()
    add_agent(api, receiver.url)
    post = {"type": "webhook", "url": f"{receiver.url}/flow", "bearer": "hush-flow"}
    add_flow(api, {"type": "wait", "seconds": 0.3}, post)
    add_flow(api, AN_HOUR, post)
    emitted, stop = [], threading.Event()

    def write():
        with psycopg.connect(with_keys().database_url, autocommit=True) as connection:
            while len(emitted) < 500 and not stop.wait(0.03):
                emitted.append(connection.execute("select rowcast.emit('order.placed')"))

    def restart(worker, *keys):
        successor = make_worker(with_keys(*keys))
        worker.stop()
        receiver.wait_for(len(receiver.requests) + 10)
        return successor

    writer = threading.Thread(target=write)
    writer.start()
    try:
        worker = make_worker(with_keys(OLD, NEW))
        receiver.wait_for(10)
        worker = restart(worker, NEW, OLD)
        result = operate(rewrap, settings=with_keys(NEW, OLD))
        assert result.moved > 8
        assert (result.afterwards.plain, result.afterwards.on_other_keys) == (0, 0)
        restart(worker, NEW)
    finally:
        stop.set()
        writer.join()

    delivered = "select from rowcast.deliveries where status = 'delivered' and attempt = 1"
    wait_for(lambda: db.execute(delivered).rowcount == 2 * len(emitted))
    for request in receiver.requests:
        if request.path == "/hook/flow":
            assert request.headers["authorization"] == "Bearer hush-flow"
        else:
            assert_from_agent(request)
    key_ids = db.execute("select distinct key_id from rowcast.stored_secrets").fetchall()
    assert key_ids == [tuple(Keyring((NEW,)).key_ids)]


def test_without_the_key_deliveries_wait_and_go_once_it_is_back(
    db, with_keys, make_server, receiver, emit, drain, findings, make_cli
):
    api = make_server(with_keys(OLD)).client()
    agent = add_agent(api, receiver.url)
    add_flow(api, {"type": "webhook", "url": f"{receiver.url}/flow", "bearer": "hush-flow"})
    add_flow(api, {"type": "note", "text": "Needs no secret."})
    emit()
    for lacking in with_keys(), with_keys(NEW):
        make_due(db)
        drain(lacking)
        states = db.execute("select status, attempt, error from rowcast.deliveries order by 1").fetchall()
        assert states == [("delivered", 1, None), ("pending", 0, None), ("pending", 0, None)]
        said = findings(lacking)
        assert said.startswith("fault: Deliveries wait")
        for part in (
            Keyring((OLD,)).key_ids[0],
            agent.rpartition("/")[2],
            "the named secret CRM in store default",
        ):
            assert part in said
    assert "not in ROWCAST_ENCRYPTION_KEYS" in make_cli(with_keys(NEW))("keys", "rewrap", status=1).stderr
    assert (receiver.requests, ok(api.get(agent))["failureCount"]) == ([], 0)

    make_due(db)
    drain(with_keys(NEW, OLD))
    sent = {request.path: request for request in receiver.requests}
    assert_from_agent(sent["/hook"])
    assert sent["/hook/flow"].headers["authorization"] == "Bearer hush-flow"


def test_after_a_key_is_lost_giving_the_secrets_again_sends_what_waited(
    db, with_keys, make_server, receiver, emit, drain, findings
):
    before, api = make_server(with_keys(OLD)).client(), make_server(with_keys(NEW)).client()
    agent = add_agent(before, receiver.url)
    post = {"type": "webhook", "url": f"{receiver.url}/flow"}
    flow = add_flow(before, AN_HOUR, post | {"bearer": "hush-flow"})
    emit()
    drain(with_keys(NEW))

    # What can't be decrypted is not shown, and edits keep it.
    shown = ok(api.get(agent))
    assert (shown["target"].keys(), shown["headers"]) == (
        {"kind", "url", "bearerSet"},
        {"X-Key": "[redacted]"},
    )
    ok(api.patch(agent, json={"enabled": False}))
    ok(api.patch(agent, json={"enabled": True, "headers": {"X-Key": "[redacted]", "X-New": "new"}}))
    ok(api.patch(flow, json={"actions": ok(api.get(flow))["actions"]}))
    assert db.execute("select from rowcast.stored_secrets where key_id = ''").rowcount == 0
    ok(api.patch(agent, json={"headers": {"X-Key": "[redacted]"}}))
    assert ok(before.get(agent))["headers"] == {"X-Key": "hush-header {{secrets.CRM}}"}

    ok(api.post(f"{agent}/rotate-secret", json={"secret": "again"}))
    ok(api.patch(agent, json={"target": {"bearer": "again"}, "headers": {"X-Key": "{{secrets.CRM}}"}}))
    ok(api.post(f"{flow}/rotate-secret", json={"secret": "again"}))
    make_due(db)
    drain(with_keys(NEW))
    assert receiver.requests == []
    refusal = api.post(f"{agent}/test")
    assert (refusal.status_code, "ROWCAST_ENCRYPTION_KEYS" in refusal.text) == (409, True)

    ok(api.put("/api/secrets/CRM", json={"value": "again"}))
    ok(api.patch(flow, json={"actions": [AN_HOUR, post | {"bearer": "again"}]}))
    make_due(db)
    drain(with_keys(NEW))
    assert len(receiver.requests) == 2
    for request in receiver.requests:
        assert (signers(request, ["again"]), request.headers["authorization"]) == (["again"], "Bearer again")
    assert findings(with_keys(NEW)).startswith("ok: ")


def test_saving_the_same_secrets_again_is_no_edit(db, with_keys, operate, make_server):
    manifest = b"""
        [[subscriptions]]
        name = "crm"
        topics = ["order.*"]
        headers = { X-Key = "hush" }
        keep_responses = true
        target = { kind = "agent", url = "https://crm.example.com/", secret = "hush", bearer = "hush" }
        [[flows]]
        name = "tell"
        trigger = { type = "event", topics = ["order.*"] }
        actions = [{ type = "webhook", url = "https://crm.example.com/", bearer = "hush" }]
    """
    options = {"prune": False, "dry_run": False}
    assert len(operate(apply, manifest, {}, settings=with_keys(OLD), **options)) == 2
    before, api = edits_and_health(db), make_server(with_keys(NEW, OLD)).client()
    assert operate(apply, manifest, {}, settings=with_keys(NEW, OLD), **options) == []
    (subscription,), (flow,) = (
        ok(api.get("/api/subscriptions"))["subscriptions"],
        ok(api.get("/api/flows"))["flows"],
    )
    assert subscription["keepResponses"] is True
    ok(api.post(f"/api/subscriptions/{subscription['id']}/rotate-secret", json={"secret": "hush"}))
    ok(api.patch(f"/api/flows/{flow['id']}", json={"actions": flow["actions"]}))
    assert edits_and_health(db) == before

    ok(api.patch(f"/api/subscriptions/{subscription['id']}", json={"name": "renamed"}))
    assert db.execute("select changed from rowcast.inbox where type like '%.updated'").fetchall() == [
        (["name"],)
    ]


def test_a_ciphertext_from_a_dump_is_of_no_use_to_another_store(
    db, with_keys, make_server, receiver, findings
):
    server = make_server(with_keys(NEW))
    add_subscription(server.client(), receiver.url, secret="hush")
    (stolen,) = db.execute("select secret from rowcast.subscribers").fetchone()
    stranger = server.client(store="acme")
    path = add_subscription(stranger, receiver.url, target={"kind": "agent"})
    for method, route, body in (
        ("PATCH", path, {"secret": stolen}),
        ("PATCH", path, {"target": {"bearer": stolen}}),
        ("PATCH", path, {"headers": {"X-Key": stolen}}),
        ("POST", f"{path}/rotate-secret", {"secret": stolen}),
        ("PUT", "/api/secrets/KEY", {"value": stolen}),
    ):
        assert stranger.request(method, route, json=body).status_code == 400, body
    db.execute("update rowcast.subscribers set secret = %s", [stolen])
    assert "secret" not in ok(stranger.get(path))["target"]
    assert "is damaged, or was copied from another row" in findings(with_keys(NEW))


def test_the_commands_make_a_key_and_read_it_from_a_file(db, cli, tmp_path):
    subscribe = "select secret from rowcast.subscribe('crm', '{order.*}', 'https://crm.example.com/')"
    db.execute(subscribe)
    assert "rowcast keys generate" in cli("keys", "rewrap", status=1).stderr
    printed = [cli("keys", "generate", env={"ROWCAST_DATABASE_URL": None}).stdout for _ in range(2)]
    assert printed[0] != printed[1]
    (tmp_path / "keys").write_text("".join(printed))
    cli("keys", "rewrap", env={"ROWCAST_ENCRYPTION_KEYS_FILE": str(tmp_path / "keys")})
    assert db.execute(subscribe).fetchone() == (None,)


def test_rewrap_waits_for_no_lock_and_says_what_it_left(db, settings, with_keys, operate, monkeypatch):
    monkeypatch.setattr("rowcast.api.operations.operator.keys.PASSES", 1)
    monkeypatch.setattr("rowcast.adapters.postgres.stored_secrets.VALUES_PER_READ", 3)
    db.execute(
        "select rowcast.subscribe(n::text, '{a.*}', 'https://a.example.com/') from generate_series(1, 9) n"
    )
    with psycopg.connect(settings.database_url) as application:
        application.execute("select rowcast.subscribe('1', '{b.*}', 'https://a.example.com/')")
        result = operate(rewrap, settings=with_keys(NEW))
        assert (result.moved, result.afterwards.plain) == (8, 1)
    assert operate(rewrap, settings=with_keys(NEW)).afterwards.on_first_key == 9
