from rowcast.api.django import DjangoApp, track

track("ledger.Entry", resource="entry")
app = DjangoApp("ledger", using="ledger")
seen = []


@app.on("entry.created")
def note(event):
    seen.append(event.data["amount"])
