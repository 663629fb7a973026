"""Events, their ids, and the names of their types and topics."""
