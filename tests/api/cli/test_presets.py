import json
import re
from pathlib import Path
from urllib.parse import urlsplit

from rowcast.api import Client
from rowcast.api.operations.operator.apply.applying import apply

MARKUP = '<!channel> @everyone [Pay](https://example.com) "*bold*"'


def places_of(text, value, path=""):
    """The paths of the strings within `value` that hold `text`."""
    if isinstance(value, dict | list):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return [place for name, member in members for place in places_of(text, member, f"{path}/{name}")]
    return [path] if text in str(value) else []


def test_each_preset_sends_what_its_service_documents(api, server, db, drain, receiver):
    db.execute("create table products (id int primary key, name text)")
    db.execute("select rowcast.track('products', resource => 'product')")
    presets = api.get("/api/presets").json()["presets"]
    with Client(server.url, server.token()) as client:
        for preset in presets:
            values = {each["name"]: each["example"] for each in preset["parameters"]}
            values |= {"topic": "product.created", "text": "{{data.name}}"} if "topic" in values else {}
            filled = client.fill_preset(preset["name"], **values)
            api.put(f"/api/secrets/{filled.secrets[0].name}", json={"value": "s3cret"})
            url = f"{receiver.url}/{preset['name']}"
            created = client.create_subscription(**filled.subscription | {"target": url})
        db.execute("insert into products values (7, %s)", [MARKUP])
        db.execute("delete from products")
        drain()
        event_id = api.get("/api/deliveries", params={"subscriptionId": created.id}).json()["deliveries"][0][
            "eventId"
        ]
        assert client.preview_request(created.id, event_id).url.startswith(url)

    sent = {preset["name"]: [] for preset in presets}
    for request in receiver.requests:
        name = urlsplit(request.path).path.split("/")[2]
        path = request.path.removeprefix(f"/hook/{name}")
        sent[name].append((f"{request.method} {path}", request.body and request.json()))
        assert "s3cret" in path + "".join(request.headers.values())
    row = {"id": 7, "name": MARKUP}
    assert sent["meilisearch"] == [
        ("POST /indexes/products/documents?primaryKey=id", [row]),
        ("POST /indexes/products/documents/delete-batch", ["7"]),
    ]
    assert sent["typesense"] == [
        ("POST /collections/products/documents?action=upsert", {"id": "7", "row": row}),
        ("DELETE /collections/products/documents/7", b""),
    ]
    assert sent["elasticsearch"] == [("PUT /products/_doc/7", row), ("DELETE /products/_doc/7", b"")]

    ((line, slack),) = sent["slack"]
    assert (line, places_of(MARKUP, slack)) == ("POST /s3cret", ["/blocks/0/text/text"])
    assert slack["blocks"][0]["text"]["type"] == "plain_text"
    ((line, discord),) = sent["discord"]
    assert (line, places_of(MARKUP, discord)) == ("POST /s3cret?wait=true", ["/embeds/0/footer/text"])
    assert discord["allowed_mentions"] == {"parse": []}
    ((line, teams),) = sent["teams"]
    assert (line, places_of(MARKUP, teams)) == (
        "POST ?s3cret",
        ["/attachments/0/content/body/1/inlines/0/text"],
    )
    assert teams["attachments"][0]["content"]["body"][1]["inlines"][0]["type"] == "TextRun"

    for preset, values, field in [
        ("irc", {}, "preset"),
        ("slack", {}, "values.topic"),
        ("slack", {"topic": "a.b", "colour": "red"}, "values"),
        ("teams", {"topic": "a.b", "url": "https://example.com/invoke?sig=s3cret"}, "values.url"),
    ]:
        refusal = api.post("/api/presets/fill", json={"preset": preset, "values": values})
        assert (refusal.json()["field"], "s3cret" in refusal.text) == (field, False)


def test_the_command_prints_or_creates_a_preset(cli, db, tmp_path):
    assert "meilisearch" in cli("preset", "list").stdout
    assert "(required)" in cli("preset", "list", "slack").stdout
    values = ["discord", "topic=order.created", 'text=Paid: ${{data.total}} = "é"']
    (tmp_path / "rowcast.toml").write_text(cli("preset", "show", *values).stdout)
    cli("apply", "rowcast.toml")
    assert "update" not in cli("apply", "rowcast.toml").stdout.lower()

    assert "--name" in cli("preset", "create", *values, status=1).stderr
    assert "DISCORD_WEBHOOK" in cli("preset", "create", *values, "--name=two", status=1).stderr
    cli(
        "preset",
        "create",
        *values,
        "--name=two",
        env={"DISCORD_WEBHOOK": "https://discord.com/api/webhooks/1/abc"},
    )
    for webhook, complaint in [
        ("https://discord.com/api/webhooks/2/other", "already has another value"),
        ("https://discordapp.com/api/webhooks/1/abc", "another address"),
    ]:
        refused = cli("preset", "create", *values, "--name=3", env={"DISCORD_WEBHOOK": webhook}, status=1)
        assert complaint in refused.stderr
    cli("preset", "create", *values, "--name=3", env={"DISCORD_WEBHOOK": "1/abc"})
    assert "already set" in cli("preset", "create", *values, "--name=4").stderr
    assert tuple(db.execute("select name, value from rowcast.secrets").fetchone()) == (
        "DISCORD_WEBHOOK",
        "1/abc",
    )
    shown = json.loads(cli("preset", "show", *values, "--json").stdout)
    saved = [row.requests for row in db.execute("select requests from rowcast.subscribers")]
    assert saved == [[{"method": "POST"} | shown["requests"][0]]] * 4


def test_the_guides_cache_subscription_works_as_written(api, db, operate, drain, receiver):
    guide = (Path(__file__).parents[3] / "docs/destinations.md").read_text()
    manifest = re.findall(r"```toml\n(.*?)```", guide, re.DOTALL)[0]
    manifest = manifest.replace("https://cache.example.com/entries", receiver.url)
    operate(apply, manifest.encode(), {}, prune=False, dry_run=False)
    api.put("/api/secrets/CACHE_TOKEN", json={"value": "t"})
    db.execute("create table products (id int primary key); insert into products values (1)")
    db.execute("select rowcast.track('products', resource => 'product'); update products set id = 2")
    drain()
    sent = sorted((each.method, each.path) for each in receiver.requests)
    assert sent == [("DELETE", "/hook/product:1"), ("DELETE", "/hook/product:2")]
