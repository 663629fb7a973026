from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [
    f"tests.support.{module.stem}" for module in sorted((Path(__file__).parent / "support").glob("[!_]*.py"))
]


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"
