"""Fuzzing of the parsers that read other people's input. See docs/contributing.md."""
