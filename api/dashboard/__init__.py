"""The dashboard: a static page that calls the REST API, and the handlers that serve its files."""
