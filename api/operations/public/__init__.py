"""The exposures, and the catalog of public event types that they make."""
