"""An example: a small shop on Rowcast. See its README.md."""
