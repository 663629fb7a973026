from tests.adapters.handlers.fixtures import app, orders, start_worker

__all__ = ["app", "orders", "start_worker"]
