"""Runs Rowcast's named queries on a Django connection."""

from collections.abc import Mapping
from typing import Any

from django.db import connections

from rowcast.adapters.postgres.queries import load_queries


def query(
    using: str, name: str, values: Mapping[str, Any] | None = None, *, topic: str = "django"
) -> list[dict[str, Any]]:
    with connections[using].cursor() as cursor:
        cursor.execute(load_queries(topic)[name].decode(), values)
        columns = [column.name for column in cursor.description or ()]
        return [dict(zip(columns, row, strict=True)) for row in cursor.fetchall()] if columns else []


def is_installed(using: str) -> bool:
    return bool(query(using, "is_installed", topic="schema")[0]["exists"])
