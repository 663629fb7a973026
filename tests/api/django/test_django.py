import re
import subprocess
import sys
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tests.support.django_projects import child_environment

PROJECT = Path(__file__).parent / "project"


@pytest.mark.timeout(300)
def test_the_projects_cases_pass_under_pytest_django(django_url, pgbouncer):
    test_database = make_conninfo(django_url, dbname=f"test_{conninfo_to_dict(django_url)['dbname']}")
    plugins = ["-p", "pytest_django.plugin", "-p", "rowcast.api.pytest_plugin", "-p", "no:cacheprovider"]
    result = subprocess.run(
        # The pooler's connections would keep Django from dropping its test database.
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "--reuse-db", *plugins, "cases"],
        cwd=PROJECT,
        env=child_environment(DATABASE_URL=django_url, POOLER_URL=pgbouncer(test_database, round_robin=True)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"^\d+ passed in", result.stdout, re.MULTILINE), result.stdout
