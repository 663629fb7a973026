"""Moves events from the inbox into the log, and decides which subscribers get them."""
