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
