"""Runs an application's own code: calls, their transactions, and projections."""
