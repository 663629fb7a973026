"""Which subscribers an event reaches, and what a batch of new events becomes."""
