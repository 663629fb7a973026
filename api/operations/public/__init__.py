"""What a team gives its customers: exposures, the catalog, and public events."""
