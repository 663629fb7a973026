from tests.adapters.shop import orders

__all__ = ["orders"]
