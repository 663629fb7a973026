from urllib.parse import unquote

import pytest

RULES = [
    {"topics": ["item.deleted"], "method": "DELETE", "path": "/{{resourceId}}", "body": "{{data.name}}"},
    {"method": "PUT", "path": "/{{resourceId}}", "body": "{{data.name}}"},
]


@pytest.fixture
def mirror(subscribe):
    return subscribe(topics=["item.*"], requests=RULES, ordered=True, deleteOldKeys=True, retries=1)


def lines(receiver):
    """Each resource's requests, in the order of their arrival."""
    found = {}
    for request in receiver.requests:
        resource_id = unquote(request.path.removeprefix("/hook/"))
        found.setdefault(resource_id, []).append(f"{request.method} {request.json()}")
    return found


@pytest.mark.parametrize(
    ("key", "old", "new"),
    [
        ("n", "n = 1.50", "n = 2"),
        ("n, code", "code = e'é \"a\", \\\\ \\n', n = 1", "n = 2"),
    ],
)
def test_the_old_key_is_deleted_under_the_id_that_it_had(mirror, db, emit, worker, receiver, key, old, new):
    # The worker has the subscription in memory before the table is tracked.
    emit("item.seen", "early", name="x")
    receiver.wait_for(1)
    db.execute(f"create table items (name text, n numeric, code text, primary key ({key}))")
    db.execute("insert into items values ('first', 0, '')")
    db.execute(f"update items set {old}")
    db.execute("select rowcast.track('items', resource => 'item')")
    db.execute("update items set name = 'second'")
    db.execute(f"update items set name = 'third', {new}")
    receiver.wait_for(4)
    old_id, new_id = (
        row.resource_id
        for row in db.execute("select * from rowcast.events where type = 'item.updated' order by id")
    )
    assert lines(receiver) == {
        "early": ["PUT x"],
        old_id: ["PUT second", "DELETE second"],
        new_id: ["PUT third"],
    }


def test_the_deletion_keeps_its_place_among_the_old_keys_events(mirror, api, db, drain, receiver):
    db.execute("create table items (id int primary key, name text)")
    db.execute("select rowcast.track('items', resource => 'item')")
    db.execute(
        "insert into items values (1, 'a'); update items set id = 2; insert into items values (1, 'b')"
    )
    receiver.respond = lambda request: 400
    drain()
    wanted = {"1": ["PUT a", "DELETE a", "PUT b"], "2": ["PUT a"]}
    assert lines(receiver) == wanted

    assert api.post("/api/deliveries/retry", json={}).json() == {"retried": 4}
    sharing = "select count(*) from rowcast.pending_deliveries group by ordering_key order by 1"
    assert [row.count for row in db.execute(sharing)] == [1, 3]
    receiver.requests.clear()
    receiver.respond = lambda request: 200
    drain()
    assert lines(receiver) == wanted
