"""What Rowcast can be asked to do. Every face calls these, and they hold all checks of access and input."""
