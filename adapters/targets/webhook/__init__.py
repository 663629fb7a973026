"""Webhook and agent targets, which get signed HTTP requests."""
