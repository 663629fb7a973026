"""A shop's database as a past release leaves it, with work stopped at every stage.

It is filled only through that release's public faces. Each write has a number, its `step`, and each
subscription and flow sends to a path of its own, so the tests can say just what must arrive where.
"""

from pathlib import Path

import httpx

SCHEMA = """
create table orders (id int primary key, store text, step int, card text, pin text, api_token text, seen int);
create table calls (step int);
create table projected (step int);
select rowcast.track('orders', resource => 'order', store_column => 'store',
                     exclude => '{card}', redact => '{pin}', ignore => '{seen}');
alter table orders rename card to card_number;
create table customers (id int primary key, step int, password text);
select rowcast.track('customers', resource => 'customer');
select rowcast.alias('order.even', 'order.updated', 'data.step in [2, 4, 6]');
"""
HIDDEN = "never-to-be-seen"
WRITES = ["order.created", "order.updated"]
APP_FOLDER = Path(__file__).parent
APP = ["--app", "upgraded_app:app"]
OLD_SECRET, NEW_SECRET = "the secret before rotating", "the secret after rotating"
SUBSCRIPTIONS = {
    "plain": {},
    "expression": {"filter": "data.step >= 3"},
    "object_filter": {"filter": {"step": {"in": [2, 5, 6]}}},
    "changes": {"format": "changes"},
    "agent": {"target": {"kind": "agent", "bearer": "agent-bearer"}},
    "headers": {"headers": {"X-Key": "key {{secrets.CRM_KEY}}"}},
    "rotated": {"secret": OLD_SECRET},
    "limited": {"rateLimit": 500, "maxConcurrency": 1, "timeoutMs": 20_000},
    "alias": {"topics": ["order.even"]},
    "bus": {"topics": ["*"], "busTopic": "billing"},
    "ordered": {"ordered": True},
    "retrying": {},
    "dead": {"retries": 1},
    "disabled": {},
    "paused": {},
    "catching_up": {},
    "deleted": {},
}


class Installation:
    """`cli` must run the past release. A path in `refusals` answers with that status."""

    def __init__(self, cli, db, receiver):
        self.cli, self.db, self.receiver = cli, db, receiver
        self.ids, self.secrets, self.refusals, self.accepted = {}, {}, {}, []
        receiver.respond = self._respond

    def _respond(self, request):
        status = self.refusals.get(request.path.rpartition("/")[2], 200)
        if status == 200:
            self.accepted.append(request)
        return status

    def run(self, *arguments, **options):
        return self.cli(*arguments, cwd=APP_FOLDER, **options)

    def start(self, *arguments):
        return self.cli.start(*arguments, cwd=APP_FOLDER)

    def install(self, *serve_options):
        self.run("migrate")
        self.db.execute(SCHEMA)
        self.token = self.run("token", "create", "--store", "acme").stdout.strip()
        self.server = self.start("serve", "--port", "0", *serve_options)
        self.url = self.server.wait_for_output(r"Serving on (http://[\d.:]+)")[1]

    def request(self, method, path, body=None):
        """Asks the server at `url`."""
        headers = {"Authorization": f"Bearer {self.token}"}
        # Plain HTTP needs no certificates, and loading them is slow.
        options = {"trust_env": False, "verify": False, "timeout": 30}
        return httpx.request(method, self.url + path, json=body, headers=headers, **options)

    def call(self, method, path, body=None):
        answer = self.request(method, path, body)
        assert answer.is_success, answer.text
        return answer.json() if answer.content else None

    def target(self, name):
        return f"{self.receiver.url}/{name}"

    def subscribe(self, name, target=None, **fields):
        body = {"name": name, "topics": WRITES, "target": {"url": self.target(name), **(target or {})}}
        made = self.call("POST", "/api/subscriptions", body | fields)
        self.ids[name], self.secrets[name] = made["id"], made["target"]["secret"]

    def change(self, name, method, action="", **body):
        return self.call(method, f"/api/subscriptions/{self.ids[name]}{action}", body or None)

    def add_flow(self, name, *actions):
        trigger = {"type": "event", "topics": ["order.created"]}
        made = self.call("POST", "/api/flows", {"name": name, "trigger": trigger, "actions": actions})
        for action in actions:
            if "url" in action:
                self.secrets[action["url"].rpartition("/")[2]] = made["secret"]

    def write(self, step, order, store="acme"):
        self.db.execute(
            """insert into orders values (%(order)s, %(store)s, %(step)s, %(hidden)s, %(hidden)s)
               on conflict (id) do update
               set step = excluded.step, card_number = excluded.card_number, pin = excluded.pin""",
            {"order": order, "store": store, "step": step, "hidden": f"{HIDDEN} {step}"},
        )

    def add_customer(self, step):
        self.db.execute("insert into customers values (%s, %s, %s)", [step, step, HIDDEN])

    def publish(self, step, key):
        query = """select rowcast.publish('billing', 'invoice.sent', jsonb_build_object('step', %s::int),
                                          deduplication_key => %s, store => 'acme')"""
        self.db.execute(query, [step, key])

    def fill(self):
        """Steps 1 and 2 have been sent, step 3 only matched, and steps 4 and 5 only written."""
        self.install("--no-worker")
        self._configure()
        # A function gets only the events that follow its first loading.
        self.run("drain", *APP)

        self.refusals = {"ordered": 400, "retrying": 400, "dead": 400, "disabled": 410}
        self.write(1, order=1)
        self.write(2, order=1)
        self.publish(1, key="first")
        self.add_customer(1)
        self.run("drain", *APP)

        self.subscribe("replay_matched")
        self.change("replay_matched", "POST", "/replay", since=0)
        self.write(3, order=2)
        self.run("drain", env={"ROWCAST_HOLD": "true"})

        self.subscribe("replay_requested")
        self.change("replay_requested", "POST", "/replay", since=0)
        self.change("catching_up", "PATCH", enabled=True, catchUp=True)
        self.write(4, order=1)
        self.write(5, order=3)
        self.write(5, order=4, store="other")
        self.publish(5, key="second")

    def _configure(self):
        self.call("PATCH", "/api/stores/acme", {"name": "Acme Ltd", "mode": "test"})
        self.call("PUT", "/api/secrets/CRM_KEY", {"value": "named-secret"})
        self.reader = self.call("POST", "/api/tokens", {"name": "reader", "scopes": ["events:read"]})
        self.revoked = self.call("POST", "/api/tokens", {"name": "revoked"})
        self.call("DELETE", f"/api/tokens/{self.revoked['id']}")

        for name, fields in SUBSCRIPTIONS.items():
            self.subscribe(name, **fields)
        self.change("rotated", "POST", "/rotate-secret", secret=NEW_SECRET)
        self.change("paused", "PATCH", enabled=False)
        self.change("catching_up", "PATCH", enabled=False)
        self.change("deleted", "DELETE")
        v1 = {"name": "v1", "url": self.target("v1"), "events": ["record.*"]}
        self.secrets["v1"] = self.call("POST", "/api/v1/webhooks", v1)["secret"]
        for name, topics, store in ("other_store", WRITES, "other"), ("customers", ["customer.*"], "default"):
            query = "select secret from rowcast.subscribe(%s, %s, %s, store => %s)"
            self.secrets[name] = self.db.execute(query, [name, topics, self.target(name), store]).fetchone()[
                0
            ]

        self.add_flow(
            "waiting",
            {"type": "note", "text": "flow {{data.step}}"},
            {"type": "tag", "add": ["seen"]},
            {"type": "webhook", "url": self.target("before_wait"), "bearer": "first-bearer"},
            {"type": "wait", "seconds": 3600},
            {"type": "wake_agent", "url": self.target("after_wait"), "bearer": "second-bearer"},
        )
        self.add_flow(
            "cancelled",
            {"type": "wait", "seconds": 3600, "cancelOn": {"topics": WRITES, "filter": "data.step == 6"}},
            {"type": "webhook", "url": self.target("unless_cancelled")},
        )

    def requests_to(self, name):
        return [request for request in self.accepted if request.path.endswith(f"/{name}")]

    def steps_at(self, name):
        """In the order of their arrival."""
        return [step_of(request) for request in self.requests_to(name)]

    def column(self, query):
        return sorted(value for (value,) in self.db.execute(query))


def step_of(request):
    body = request.json()
    data = (body[0] if isinstance(body, list) else body)["data"]
    return (data.get("object") or data["after"])["step"]
