"""Function targets, which call an application's Python code."""
