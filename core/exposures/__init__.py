"""Exposures: which events become public, with which fields, and how the catalog describes them."""
