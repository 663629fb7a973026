"""Makes the attempts at pending deliveries and records them, for every kind of target."""
