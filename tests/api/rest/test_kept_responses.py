def test_failed_answers_are_kept_only_when_asked(api, db, subscribe, receiver):
    def kept():
        return api.post(f"{path}/test").json()["delivery"]["responseBody"]

    receiver.respond = lambda request: (500, {}, b"x" * 5000)
    created = subscribe()
    path = f"/api/subscriptions/{created['id']}"
    assert (created["keepResponses"], kept()) == (False, None)
    assert api.patch(path, json={"keepResponses": True}).json()["keepResponses"] is True
    assert kept() == "x" * 1024
    edits = db.execute("select changed from rowcast.inbox where type = 'subscription.updated'").fetchall()
    assert edits == [(["keepResponses"],)]

    receiver.respond = lambda request: (200, {}, b"thanks")
    assert kept() is None
    assert api.patch(path, json={"keepResponses": None}).json()["keepResponses"] is False
    assert subscribe(keepResponses=True)["keepResponses"] is True


def test_a_kept_answer_holds_no_secret_that_the_receiver_quotes(api, subscribe, receiver):
    def kept(answer):
        receiver.respond = lambda request: (401, {}, answer.encode())
        return api.post(f"/api/subscriptions/{created['id']}/test").json()["delivery"]["responseBody"]

    long_token = "hush." + "0123456789" * 200
    api.put("/api/secrets/CRM", json={"value": "hush-named"}).raise_for_status()
    created = subscribe(
        keepResponses=True,
        target={"kind": "agent", "url": receiver.url, "bearer": "hush-bearer", "secret": "hush-signing"},
        headers={"X-Key": "key={{secrets.CRM}}", "X-Auth": f"Token {long_token}", "X-Version": "2"},
    )
    assert kept("2 bad: hush-named, hush-bearer, hush-signing") == "2 bad: [redacted], [redacted], [redacted]"
    # Only the start of this one is within the first 1 KB.
    assert kept(f"Unknown token {long_token}.") == "Unknown token [redacted]"
    assert kept("Nothing to hide") == "Nothing to hide"
