"""An application's functions and projections as it declares them, and the events that they get."""
