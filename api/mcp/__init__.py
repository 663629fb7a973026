"""The MCP face of the operations.

Importing the SDK is slow, so only `server`, `http` and `stdio` do, and they are imported when first needed.
"""
