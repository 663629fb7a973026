"""Makes the installation match a file. To add a section, write a `Kind` and list it in `applying.KINDS`."""
