"""`make pin-release ARGS=COMMIT` keeps that commit's source and public surface for the tests."""

import json
import lzma
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rowcast.adapters.local_postgres.private import PrivatePostgres
from tests.release.releases import ROOT, SOURCES, Release

MANUAL = ("docs/*.md", ":!docs/architecture.md", ":!docs/contributing.md")


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT)


def describe_release(release):
    with tempfile.TemporaryDirectory() as folder, PrivatePostgres(Path(folder, "db"), fsync=False) as server:
        release.install(Path(folder))
        url, environment = server.create_database("pins"), os.environ | {"PYTHONPATH": folder}
        migrate = [sys.executable, "-m", "rowcast.api.cli", "migrate", "--database-url", url]
        subprocess.run(migrate, env=environment, check=True)
        describe = [sys.executable, "-m", "tests.release.surface", url, f"{folder}/rowcast/pyproject.toml"]
        return json.loads(subprocess.check_output(describe, env=environment, cwd=ROOT))


def pin(revision="HEAD"):
    commit = git("rev-parse", f"{revision}^{{commit}}").decode().strip()
    release = Release(re.search(r'VERSION = "(.+)"', git("show", f"{commit}:core/version.py").decode())[1])
    if (release.folder / "commit").exists() and release.commit != commit:
        sys.exit(
            f"{release.version} was released from {release.commit}. Raise the number in core/version.py."
        )
    release.folder.mkdir(parents=True, exist_ok=True)
    (release.folder / "commit").write_text(f"{commit}\n")
    release.archive.write_bytes(lzma.compress(git("archive", commit, *SOURCES)))

    # Schema rowcast also holds Rowcast's own functions and views. The public ones are those in the manual.
    documented = git("grep", "-hoE", r"rowcast\.[a-z_]+", commit, "--", *MANUAL).decode().split()
    lines = [
        f"{json.dumps(name)}: {json.dumps(facts)}"
        for name, facts in sorted(describe_release(release).items())
        if not name.startswith("sql ") or name.split()[-1] in documented
    ]
    (release.folder / "surface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Pinned {len(lines)} names in {release.folder.relative_to(ROOT)}")


if __name__ == "__main__":
    pin(*sys.argv[1:])
