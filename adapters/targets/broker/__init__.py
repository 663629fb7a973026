"""What the brokers share. Each broker has a folder of its own beside this one."""
