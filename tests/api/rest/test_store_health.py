"""The operators' routes that look across stores."""

from msgspec.structs import replace


def test_each_kind_of_trouble_marks_its_store(server, db, subscribe, emit, drain, settings, cli):
    for store in "disabled", "late", "paused", "waiting":
        subscribe(server.client(store=store))
        emit(store=store)
    drain(replace(settings, hold=True))
    server.token(store="lookup")
    db.execute(
        """update rowcast.pending_deliveries
           set next_attempt_at = now() + interval '1 h' * case store_id when 'waiting' then 1 else -1 end;
           update rowcast.subscribers set enabled = false where store_id in ('disabled', 'paused');
           update rowcast.subscribers set disabled_reason = 'It answered 410.' where store_id = 'disabled';
           insert into rowcast.lookup_states (store_id, failure_count) values ('lookup', 1);
           insert into rowcast.lookup_queue (store_id, type, occurred_at, data, changed, previous, truncated,
                                             transaction_id, source_resource, has_row)
           values ('lookup', 'order.paid', now() - interval '5 s', '{}', '{}', '{}', false,
                   '1', 'order', true)"""
    )

    operator = server.client("settings:read", operator=True)
    health = operator.get("/api/store-health").json()
    assert [(each["id"], each["state"], each["behindSeconds"] // 3600) for each in health["stores"]] == [
        ("lookup", "failing", 0),
        ("disabled", "failing", 0),
        ("late", "behind", 1),
        ("default", "ok", 0),
        ("paused", "ok", 0),
        ("waiting", "ok", 0),
    ]
    assert health["counts"] == {"failing": 2, "behind": 1, "ok": 3}
    narrowed = operator.get("/api/store-health", params={"state": "failing", "limit": 1}).json()
    assert narrowed == {"stores": health["stores"][:1], "counts": health["counts"]}

    *table, summary = cli("store", "health").stdout.splitlines()
    assert [line.split()[0] for line in table[-3:]] == ["lookup", "disabled", "late"]
    assert summary == "2 failing, 1 behind, 3 healthy."

    findings = operator.get("/api/doctor").json()["findings"]
    assert [each["level"] for each in findings if "It answered 410." in each["text"]] == ["warning"]
    for client in server.client(), server.portal(), server.client("events:read", operator=True):
        assert [client.get(path).status_code for path in ("/api/store-health", "/api/doctor")] == [403, 403]
