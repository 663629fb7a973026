"""The manual's recipes for Ruby and JavaScript, run as they are printed."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.programs import not_installed, require_program

HERE = Path(__file__).parent
MANUAL = (HERE.parents[1] / "docs/recipes.md").read_text()
RAILS = {"active_record": "ruby-activerecord", "action_controller": "ruby-actionpack", "pg": "ruby-pg"}


def recipes(heading, language):
    section = MANUAL.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(rf"(?s)```{language}\n(.*?)```", section)


def run(*command, folder=None, **variables):
    result = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def url(database_url):
    return "postgresql://{user}:{password}@{host}:{port}/{dbname}".format(**conninfo_to_dict(database_url))


@pytest.fixture
def recorded(db):
    db.execute("create table orders (id serial primary key, total numeric, updated_at timestamp)")
    query = """select data::jsonb ->> 'total', regexp_replace(actor, '^db:.*', 'db'),
                      actor_name, context::jsonb from rowcast.inbox order by position"""
    return lambda: [tuple(row) for row in db.execute(query)]


@pytest.fixture
def node_project(tmp_path):
    """A folder with the pinned packages, which come from npm's cache after the first time."""
    shutil.copy(HERE / "node/package.json", tmp_path)
    options = ["--no-package-lock", "--no-audit", "--prefer-offline", "--ignore-scripts"]
    run(require_program("npm"), "install", *options, folder=tmp_path)
    return tmp_path


def test_rails_names_the_actor_and_keeps_an_actions_own_rollback(url, recorded):
    ruby = require_program("ruby")
    for library, package in RAILS.items():
        if subprocess.run([ruby, "-e", f"exit Gem.find_files('{library}').any?"]).returncode:
            not_installed(library, package)
    (recipe,) = recipes("Rails", "ruby")
    program = recipe + (HERE / "rails_actions.rb").read_text()
    run(ruby, *(f"-r{library}" for library in RAILS), "-e", program, DATABASE_URL=url)
    assert [(float(total), *rest) for total, *rest in recorded()] == [
        (1, "user:42", "O'Buyer?", {"requestId": "r-1", "route": "orders#create"}),
        (2, "user:42", "O'Buyer?", {"requestId": "r-1", "route": "orders#create"}),
        (4, "user:42", "O'Buyer?", {"requestId": "r-1", "route": "orders#roll_back"}),
        (6, "db", None, None),
    ]


def test_node_postgres_names_the_actor_for_one_transaction(node_project, url, db, recorded):
    db.execute("select rowcast.track('orders')")
    (recipe,) = recipes("node-postgres", "js")
    (node_project / "main.js").write_text(f"""
        import pg from "pg";
        const pool = new pg.Pool({{ connectionString: process.env.DATABASE_URL, max: 1 }});
        {recipe}
        const failing = async (client) => {{
          await client.query("insert into orders (total) values (1)");
          await client.query("select 1 / 0");
        }};
        await actingAs(pool, {{ actor: "user:43" }}, failing).catch((error) => console.log(error.code));
        await pool.query("insert into orders (total) values (2)");
        await pool.end();
    """)
    assert run(require_program("node"), "main.js", folder=node_project, DATABASE_URL=url) == "22012\n"
    assert recorded() == [("19.90", "user:42", "Buyer", {"requestId": "r-1"}), ("2", "db", None, None)]


def test_a_generated_client_subscribes_and_the_cloudevents_sdk_reads_the_request(
    node_project, api, receiver, drain
):
    def node(*arguments):
        return run(require_program("node"), *arguments, folder=node_project)

    def constants(**values):
        return "".join(f"const {name} = {json.dumps(value)};\n" for name, value in values.items())

    client, reader = recipes("A TypeScript client", "ts")
    base, token = str(api.base_url).rstrip("/"), api.headers["Authorization"].removeprefix("Bearer ")
    (node_project / "openapi.json").write_bytes(api.get("/schema/openapi.json").content)
    node("node_modules/.bin/openapi-typescript", "openapi.json", "--output", "rowcast.d.ts")
    calls = (HERE / "node/calls.ts").read_text()
    (node_project / "main.ts").write_text(
        constants(baseUrl=base, token=token, url=receiver.url) + client + calls
    )
    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
    node("node_modules/.bin/tsc", *options, "main.ts")
    assert node("main.js") == "true\n"

    drain()
    (request,) = receiver.wait_for(1)
    given = constants(headers=request.headers, body=request.body.decode())
    (node_project / "read.js").write_text(
        f"{given}{reader}event.validate(); console.log(JSON.stringify(event));"
    )
    event = json.loads(node("read.js"))
    assert (event["id"], event["type"]) == (request.json()["id"], request.json()["type"])
    assert event["data"]["object"] == {"total": 5}
