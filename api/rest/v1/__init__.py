"""The v1 routes: the same subscriptions and log, under other names and in the changes format."""
