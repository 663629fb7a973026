"""Kafka as a kind of target."""
