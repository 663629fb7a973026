"""Requests of any shape: the method, path and body that a subscription's `requests` give to each event."""
