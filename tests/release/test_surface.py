"""A program that was written against any release keeps working."""

import hashlib
import subprocess

import pytest

from tests.release.releases import RELEASES, ROOT, SOURCES
from tests.release.surface import breaks, call_facts, describe, sql

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.version)


@each_release
def test_nothing_released_is_removed_or_changed(release, database_url):
    kinds = {name.split()[0] for name in release.surface}
    assert kinds - {"django"} == {"python", "sql", "route", "command", "setting", "script"}
    assert breaks(release.surface, describe(database_url, ROOT / "pyproject.toml")) == []


@each_release
def test_the_kept_source_is_that_of_the_released_commit(release):
    command = ["git", "ls-tree", "-r", release.commit, *SOURCES]
    listing = (
        subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        if (ROOT / ".git").exists()
        else None
    )
    if not listing or listing.returncode:
        pytest.skip("this copy has no git history to compare the released source with")
    in_git = {name: digest for _, _, digest, name in map(str.split, listing.stdout.splitlines())}
    assert in_git == {
        name: hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
        for name, content in release.files().items()
    }


@each_release
def test_released_migrations_are_never_edited(release):
    released = {name: text for name, text in release.files().items() if name.startswith("sql/migrations/")}
    assert released
    assert [name for name, text in released.items() if (ROOT / name).read_bytes() != text] == []


@pytest.mark.parametrize(
    ("changed", "is_compatible"),
    [
        (lambda a, b=1, d=None, *, c=2, e=3: None, True),
        (lambda a=0, b=1, c=2: None, True),
        (lambda a, d=None, b=1, *, c=2: None, False),
        (lambda a, b=1, *, c=2, e: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda z, b=1, *, c=2: None, False),
        (lambda a, b=1: None, False),
    ],
)
def test_a_signature_may_only_gain_optional_arguments_at_its_end(changed, is_compatible):
    released = {"call": list(call_facts(lambda a, b=1, *, c=2: None))}
    assert (
        breaks(released, {"call": list(call_facts(changed)), "new": ["requires x"]}) == []
    ) == is_compatible


def test_sql_may_grow_but_not_shrink_or_become_ambiguous(db, database_url):
    db.execute("create view rowcast.sample as select 1 as a, 2 as b")
    db.execute("create function rowcast.sample(a int) returns int return 1")
    released = dict(sql(database_url))
    db.execute("create or replace view rowcast.sample as select 1 as a, 2 as b, 3 as c")
    db.execute("create function rowcast.sample(a int, b int default 0) returns int return 1")
    assert breaks(released, dict(sql(database_url))) == ["sql function rowcast.sample lost: has 1 signature"]
    db.execute("drop function rowcast.sample(int)")
    assert breaks(released, dict(sql(database_url))) == []
    db.execute("alter view rowcast.sample rename b to z")
    assert breaks(released, dict(sql(database_url))) == ["sql view rowcast.sample lost: has b integer"]
    db.execute("drop view rowcast.sample")
    assert breaks(released, dict(sql(database_url))) == ["sql view rowcast.sample is gone"]
