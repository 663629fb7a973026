"""The way of an event from the inbox to its receivers. See docs/architecture.md."""
