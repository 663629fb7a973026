"""Reverses a transaction in the database, and checks the result before it commits."""
