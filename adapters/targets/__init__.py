"""The kinds of target, one folder each."""
