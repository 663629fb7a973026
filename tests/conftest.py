import gc
import os
import sys
from pathlib import Path

import pytest

# Container images often turn bytecode files off. Each of the hundreds of processes that the tests start
# would then compile Rowcast again.
sys.dont_write_bytecode = False
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# The collector would otherwise walk every imported module again and again while tests build their servers.
gc.set_threshold(50_000)

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [
    f"tests.support.{module.stem}" for module in sorted((Path(__file__).parent / "support").glob("[!_]*.py"))
]


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
