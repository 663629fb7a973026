"""What every operation is built from: its context, and the reading of its input."""
