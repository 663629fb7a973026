import os
import subprocess
import sys
from pathlib import Path

import pytest

RECIPES = Path(__file__).parents[2] / "examples" / "recipes"


@pytest.fixture
def python(database_url):
    def run(folder, *arguments):
        environment = {**os.environ, "ROWCAST_DATABASE_URL": database_url}
        subprocess.run([sys.executable, *arguments], cwd=RECIPES / folder, env=environment, check=True)

    return run


def recorded(db):
    return db.execute(
        "select type, actor, actor_name, data::jsonb ->> 'total' as total, data like '%tok_%' as leaks"
        " from rowcast.inbox order by position"
    ).fetchall()


def one_order_by_ada_and_one_by_nobody(owner):
    return [
        ("order.created", "user:42", "Ada", "19.90", False),
        ("order.created", f"db:{owner}", None, "5.00", False),
    ]


def test_plain_sql_tracks_and_names_the_actor(db, owner):
    db.execute((RECIPES / "plain.sql").read_text())
    db.execute("insert into orders (total) values (5.00)")
    assert recorded(db) == one_order_by_ada_and_one_by_nobody(owner)


def test_alembic_tracks_and_a_session_credits_its_actor(db, owner, python):
    python("sqlalchemy", "-m", "alembic", "upgrade", "head")
    python("sqlalchemy", "shop.py")
    assert recorded(db) == one_order_by_ada_and_one_by_nobody(owner)
    python("sqlalchemy", "-m", "alembic", "downgrade", "base")
    assert db.execute("select from rowcast.tracked_tables").fetchall() == []
