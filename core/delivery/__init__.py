"""The rules of delivering to any target: attempts, retries and endpoint health."""
