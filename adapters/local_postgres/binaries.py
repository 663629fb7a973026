"""Finds PostgreSQL's programs: the machine's own, or else conda-forge's, installed once into a cache."""

import asyncio
import fcntl
import logging
import os
import pwd
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rowcast.core.errors import Unavailable

logger = logging.getLogger(__name__)

SUPPORTED_VERSIONS = range(14, 19)
# Debian, Red Hat and Homebrew keep the server's programs off the PATH.
USUAL_FOLDERS = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")


def server_account() -> dict[str, Any]:
    """Arguments for `subprocess` that run a program as someone whom Postgres accepts: anyone but root."""
    if os.geteuid() != 0:
        return {}
    try:
        account = pwd.getpwnam("postgres")
    except KeyError:
        account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def find_binaries(version: int | None = None) -> Path:
    """The folder with `postgres` and `initdb` of that major version; by default, of the machine's newest."""
    folders = [folder for pattern in USUAL_FOLDERS for folder in Path("/").glob(pattern)]
    if on_path := shutil.which("initdb"):
        folders.append(Path(on_path).resolve().parent)
    found = {_major_version(folder): folder for folder in folders}
    for wanted in [version] if version else reversed(SUPPORTED_VERSIONS):
        if wanted in found:
            return found[wanted]
    return from_conda_forge(version or SUPPORTED_VERSIONS[-1])


def _major_version(folder: Path) -> int | None:
    """None if the folder has only the client's programs, or the server's account can't run them."""
    try:
        printed = subprocess.run(
            [folder / "postgres", "--version"], capture_output=True, text=True, cwd="/", **server_account()
        ).stdout
    except OSError:
        return None
    match = re.search(r"\) (\d+)", printed)
    return int(match[1]) if match else None


def _cache_folder() -> Path:
    if os.geteuid() == 0:
        # The server's account can't enter root's home.
        return Path("/var/cache/rowcast")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rowcast"


def from_conda_forge(version: int, *extensions: str) -> Path:
    """The folder with conda-forge's programs of that major version, installed beside those packages."""
    folder_name = "-".join(["postgresql", str(version), *extensions])
    return install_programs(f"PostgreSQL {version}", folder_name, [f"postgresql {version}.*", *extensions])


def install_programs(title: str, folder_name: str, specs: list[str]) -> Path:
    """Installs packages from conda-forge into the cache, unless it has them. Gives their programs' folder."""
    prefix = _cache_folder() / folder_name
    complete = prefix / ".complete"
    if not complete.exists():
        # The server's account must be able to read what root installs.
        umask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with prefix.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not complete.exists():
                    logger.info("Installing %s from conda-forge into %s", title, prefix)
                    # A thread, because the caller may be inside an event loop of its own.
                    with ThreadPoolExecutor(1) as thread:
                        thread.submit(asyncio.run, _install(title, specs, prefix)).result()
                    complete.touch()
        finally:
            os.umask(umask)
    return prefix / "bin"


async def _install(title: str, specs: list[str], prefix: Path) -> None:
    import rattler

    packages = prefix.parent / "packages"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=packages, show_progress=False)
    except Exception as error:  # rattler's errors share no base class.
        raise Unavailable(
            f"{title} could not be installed from conda-forge: {error}\n"
            f"Install {title} with your system's package manager, and try again."
        ) from None
