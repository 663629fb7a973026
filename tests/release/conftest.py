import subprocess
import sys

import pytest
from msgspec.structs import replace

from tests.release.installation import Installation


@pytest.fixture
def install_release(make_cli, db, receiver, settings, tmp_path_factory):
    """`install_release(release)` gives an Installation whose commands run that release, branded `Old`."""

    def install(release):
        site = tmp_path_factory.getbasetemp() / f"release-{release.version}"
        if not site.exists():
            release.install(site)
        cli = make_cli(replace(settings, brand="Old"))
        cli.environment["PYTHONPATH"] = str(site)
        program = [sys.executable, "-c", "import rowcast.api; print(rowcast.api.__file__)"]
        assert subprocess.check_output(program, env=cli.environment, text=True).startswith(str(site))
        return Installation(cli, db, receiver)

    return install
