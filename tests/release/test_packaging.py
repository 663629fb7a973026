import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = ("core", "adapters", "api", "sql")


def test_the_wheel_holds_every_source_file_and_runs_outside_the_checkout(tmp_path, database_url, db):
    project = tmp_path / "project"
    for folder in (*SOURCES, "tests"):
        shutil.copytree(ROOT / folder, project / folder)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    (project / "api/later/static").mkdir(parents=True)
    (project / "api/later/__init__.py").touch()
    (project / "api/later/static/page.html").touch()
    expected = {
        f"rowcast/{file.relative_to(project)}"
        for folder in SOURCES
        for file in (project / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }

    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", project], check=True)
    with zipfile.ZipFile(next(project.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
        wheel.extractall(tmp_path / "site")

    program = "import rowcast.api.cli as cli; print(cli.__file__); cli.main()"
    printed = subprocess.check_output(
        [sys.executable, "-c", program, "migrate", "--database-url", database_url],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        cwd=tmp_path,
        text=True,
    )
    assert printed.startswith(str(tmp_path / "site"))
    assert db.execute("select id from rowcast.stores where id = 'default'").fetchone()
