"""Writes under load while workers and Postgres fail, then checks what arrived: `python -m tests.chaos`."""
