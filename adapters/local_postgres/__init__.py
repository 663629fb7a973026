"""A private Postgres server, for `--local`, the demo and the tests."""
