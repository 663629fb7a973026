"""Redis streams as a kind of target."""
