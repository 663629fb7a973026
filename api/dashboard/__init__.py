"""The dashboard: static files that call the REST API, and the login that lets them."""
