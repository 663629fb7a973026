"""Two customers' stores, with everything that the team can put in one.

Whatever no customer may see holds PRIVATE. Whatever is one customer's own holds its store's id. The secrets
that a read-only link may not see hold SECRET.
"""

from rowcast.core.filters.syntax import ROOTS

PRIVATE, SECRET = "confidential", "hushhush"
STORES = ("acme", "rival")
ACTOR = f"user:{PRIVATE}"
TRACE_ID = "c0f1de71a1" * 3 + "00"
SCHEMA = f"""
create table {PRIVATE}_orders (
    id text primary key, store text, number text, status text, {PRIVATE}_cost text);
create view {PRIVATE}_view as
    select id, store as store_id, store || ' lines' as lines, '{PRIVATE}' as {PRIVATE}_note
    from {PRIVATE}_orders;
select rowcast.track('{PRIVATE}_orders', resource => '{PRIVATE}', store_column => 'store');
select rowcast.alias('{PRIVATE}.aliased', '{PRIVATE}.updated');
select rowcast.expose('order.placed', topic => '{PRIVATE}.created', fields => '{{number, status}}');
select rowcast.expose('order.paid', topic => '{PRIVATE}.updated', filter => 'data.{PRIVATE}_cost != "0"',
                      fields => '{{number, status, lines}}', key => 'number', lookup => '{PRIVATE}_view');
"""
WRITES = f"""
select rowcast.set_actor('{ACTOR}', '{PRIVATE}');
select rowcast.set_context('{{"reason": "{PRIVATE}", "traceparent": "00-{TRACE_ID}-00f067aa0ba902b7-01"}}');
alter table {PRIVATE}_orders add column {PRIVATE}_later text default '{PRIVATE}';
insert into {PRIVATE}_orders
select '{PRIVATE}-' || store, store, store || '-1', 'open', '{PRIVATE}'
from unnest('{{acme, rival}}'::text[]) store;
update {PRIVATE}_orders set status = 'paid', {PRIVATE}_cost = '{PRIVATE} too';
select rowcast.emit('order.paid', '{{"number": "{PRIVATE}"}}', '{PRIVATE}', 'acme');
select rowcast.set_store('acme');
select rowcast.publish('{PRIVATE}', 'order.paid', '{{"number": "{PRIVATE}"}}');
"""
FIRST_DELIVERIES = """
select min(id) from rowcast.deliveries
where subscription_id = any (%s) and store_id = 'acme' group by subscription_id
"""
# Each tries to get at something private through what it is sent.
PRYING_PATHS = (*ROOTS, "resourceId")
PRYING = {
    "filtered": {"filter": 'data.id != null or actor startsWith "user:" or context.reason != null'},
    "batched": {"batch": {"maxEvents": 10}},
    "coalesced": {"coalesceMs": 1},
    "agent": {"target": {"kind": "agent"}},
}


def objects_of(client, subscription_id):
    """The ids of a subscription, of a dead letter of its own with that one's event, and of a replay."""
    query = {"subscriptionId": subscription_id, "status": "failed"}
    delivery = client.get("/api/deliveries", params=query).json()["deliveries"][0]
    replay = created(client, f"/api/subscriptions/{subscription_id}/replay", since=delivery["eventId"])
    return {
        "subscriptions": subscription_id,
        "deliveries": delivery["id"],
        "events": delivery["eventId"],
        "replays": replay,
    }


def created(client, path, **body):
    answer = client.post(path, json=body)
    assert answer.is_success, answer.text
    return answer.json()["id"]


class World:
    """`public[store]` is what a store's customer owns. `private` lists what the team has in `acme`."""

    def __init__(self, server, db, drain, receiver, own_receiver):
        self.db = db
        db.execute(SCHEMA)
        receiver.respond = lambda request: (400, {}, request.body + str(request.headers).encode())
        own_receiver.respond = lambda request: (400, {}, PRIVATE.encode())
        team, operator = server.client(store="acme"), server.client(operator=True)

        def subscribe(client, name, url, target=None, **fields):
            target = {"url": url, **(target or {})}
            return created(
                client, "/api/subscriptions", name=name, topics=["*"], target=target, retries=1, **fields
            )

        team.put(f"/api/secrets/{PRIVATE}", json={"value": PRIVATE})
        own_url = f"{own_receiver.url}/{PRIVATE}"
        own = subscribe(team, PRIVATE, own_url, keepResponses=True, headers={"X-Key": PRIVATE})
        subscribe(team, PRIVATE, f"{server.url}/api/events/echo")
        trigger = {"type": "event", "topics": [f"{PRIVATE}.created"]}
        actions = [{"type": "tag", "add": [PRIVATE]}]
        flow = created(team, "/api/flows", name=PRIVATE, trigger=trigger, actions=actions)
        everywhere = [
            subscribe(operator, PRIVATE, own_url, allStores=True, public=each) for each in (False, True)
        ]
        theirs = {}
        for store in STORES:
            customer, url = server.portal(store), f"{receiver.url}/{store}"
            theirs[store] = subscribe(customer, store, url, {"secret": SECRET}, headers={"X-Key": SECRET})
            for name, fields in PRYING.items():
                subscribe(customer, name, f"{url}/{name}", **fields)
            body = {path: f"{{{{{path} | json}}}}" for path in PRYING_PATHS}
            subscribe(customer, "shaped", f"{url}/shaped", requests=[{"body": body}])

        with db.transaction():
            db.execute(WRITES)
            ((self.transaction_id,),) = db.execute("select pg_current_xact_id()::text")
        drain(server.settings)

        self.public = {store: objects_of(server.client(store=store), theirs[store]) for store in STORES}
        run = team.get("/api/deliveries", params={"flowId": flow}).json()["deliveries"][0]
        self.private = [*objects_of(team, own).values(), flow, run["id"], *everywhere]
        self.private += [id for (id,) in db.execute(FIRST_DELIVERIES, [everywhere])]
        drain(server.settings)

    def all_but(self, store):
        """The rows that the customer of `store` must not change. With None, those that nobody may."""
        query = """
            with theirs as (
                select id from rowcast.subscribers where is_public and store_id = %s
            )
            select t::text from rowcast.subscribers t where id not in (table theirs)
            union all select t::text from rowcast.pending_deliveries t
                where subscriber_id not in (table theirs)
            union all select t::text from rowcast.finished_deliveries t
                where subscriber_id not in (table theirs)
            union all select t::text from rowcast.replays t where subscriber_id not in (table theirs)
            union all select t::text from rowcast.secrets t
            union all select t::text from rowcast.exposures t
            union all select (id, name, source, mode)::text from rowcast.stores
            union all select (id, revoked_at)::text from rowcast.tokens"""
        return sorted(self.db.execute(query, [store]).fetchall())
