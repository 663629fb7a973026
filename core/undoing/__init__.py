"""Works out what it takes to reverse a transaction, from its events."""
