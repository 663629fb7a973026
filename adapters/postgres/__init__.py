"""Connections, named queries and the schema."""
