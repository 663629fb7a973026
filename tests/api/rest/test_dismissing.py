"""Dead letters that are put aside, and what a delivery says of its event."""


def test_a_dismissed_dead_letter_stays_in_the_log_and_out_of_the_count_and_bulk_retries(
    server, api, db, subscribe, drain, receiver
):
    def listed(status, client=api, **query):
        return client.get("/api/deliveries", params={"status": status, **query}).json()["deliveries"]

    receiver.respond = lambda request: 400
    subscribe(retries=1, coalesceMs=1)
    db.execute("select rowcast.emit('order.updated', resource_id => id) from unnest('{1,1,2}'::text[]) id")
    drain()
    db.execute("update rowcast.pending_deliveries set next_attempt_at = now() where merged_into is null")
    drain()
    other, sent, merged = listed("unresolved")
    assert (merged["mergedInto"], merged["resourceId"], other["resourceId"]) == (sent["id"], "1", "2")
    assert {each["resourceId"] for each in listed("failed", server.client("settings:read"))} == {None}

    path = f"/api/deliveries/{merged['id']}/dismiss"
    assert server.client(store="acme").post(path).status_code == 404
    assert server.client(store="acme").post("/api/deliveries/dismiss").json() == {"dismissed": 0}
    assert server.client("settings:read").post(path).status_code == 403
    assert api.post(path).json()["dismissedAt"]
    assert (listed("unresolved"), len(listed("failed"))) == ([other], 3)
    assert listed("unresolved", eventId=sent["eventId"]) == []
    assert listed("unresolved", eventId=other["eventId"]) == [other]
    assert api.get("/api/status").json()["deadLetters"] == 1

    assert api.post("/api/deliveries/retry").json() == {"retried": 1}
    assert api.post(f"/api/deliveries/{other['id']}/dismiss").status_code == 409
    revived = api.post(f"/api/deliveries/{sent['id']}/retry").json()
    assert (revived["status"], revived["dismissedAt"]) == ("pending", None)
