"""NATS JetStream as a kind of target."""
