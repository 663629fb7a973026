from tests.api.rest.conftest import subscribe

__all__ = ["subscribe"]
