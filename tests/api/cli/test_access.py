def test_a_token_is_printed_alone_then_listed_and_revoked(cli, server):
    made = cli(
        "token", "create", "--store", "acme", "--scopes", "events:read, settings:read", "--name", "[red]ci"
    )
    (token,) = made.stdout.splitlines()
    client = server.client_with(token)
    identity = client.get("/api/me").json()
    assert (identity["storeId"], identity["scopes"]) == ("acme", ["events:read", "settings:read"])

    assert identity["tokenId"] in cli("token", "revoke", token).stdout
    assert client.get("/api/me").status_code == 401
    listing = cli("token", "list").stdout
    (row,) = [line.split() for line in listing.splitlines() if identity["tokenId"] in line]
    assert (row[1], row[2], row[-1]) == ("[red]ci", "acme", "revoked")
    assert token not in listing


def test_only_an_operator_token_reaches_another_store(cli, server):
    cli("store", "create", "acme")

    def status(*flags):
        token = cli("token", "create", *flags).stdout.strip()
        return server.client_with(token).get("/api/events?storeId=acme").status_code

    assert (status("--operator"), status()) == (200, 404)
    assert "not both" in cli("token", "create", "--operator", "--store", "acme", status=2).stderr


def test_a_mistyped_scope_lists_the_scopes(cli):
    assert "events:read, events:write" in cli("token", "create", "--scopes", "event:read", status=2).stderr


def test_stores_are_created_and_changed_and_their_names_stay_text(cli, db):
    made = cli("store", "create", "acme", "--name", "[b]:smile:\x1b[2J\n", "--source", "urn:acme").stdout
    assert "[b]:smile:\\x1b[2J\\n" in made
    assert "already exists" in cli("store", "create", "acme", status=1).stderr
    cli("store", "update", "acme", "--mode", "TEST", "--source", "")
    assert db.execute("select mode, source from rowcast.stores where id = 'acme'").fetchone() == (
        "test",
        None,
    )
