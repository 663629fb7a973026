"""Past releases. Each has a folder in `released`, with its commit, its source and its public surface."""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASED = Path(__file__).with_name("released")
SOURCES = ("core", "adapters", "api", "sql", "pyproject.toml")


@dataclass(frozen=True)
class Release:
    version: str

    @property
    def folder(self):
        return RELEASED / self.version

    @property
    def commit(self):
        return (self.folder / "commit").read_text().strip()

    @property
    def archive(self):
        return self.folder / "source.tar.xz"

    @property
    def surface(self):
        return json.loads((self.folder / "surface.json").read_text())

    def files(self):
        with tarfile.open(self.archive) as archive:
            return {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}

    def install(self, site):
        """With `site` as its PYTHONPATH, a process imports this release in place of the checkout."""
        for name, content in self.files().items():
            path = site / "rowcast" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


RELEASES = [Release(folder.name) for folder in sorted(RELEASED.glob("[0-9]*"))]
