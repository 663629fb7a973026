"""Running the actions of flows and functions."""
