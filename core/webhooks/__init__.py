"""What a webhook request holds, how it is signed, and where it may be sent."""
