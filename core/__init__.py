"""Rules and data shapes. Nothing here does I/O."""
