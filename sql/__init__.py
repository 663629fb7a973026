"""Migrations, functions, views, triggers and named queries."""
