"""Installs the schema."""

from importlib.resources import files

import psycopg
from procrastinate.schema import SchemaManager


def migrate(url: str) -> None:
    with psycopg.connect(url) as connection:
        connection.execute("create schema rowcast; set local search_path = rowcast")
        connection.execute(SchemaManager.get_schema().encode())
        connection.execute("set local search_path = pg_catalog; set local check_function_bodies = off")
        for folder in ("migrations", "functions", "views", "triggers"):
            for file in sorted((files("rowcast.sql") / folder).iterdir(), key=lambda file: file.name):
                connection.execute(file.read_bytes())
