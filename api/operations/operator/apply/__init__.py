"""Makes the installation match a file.

To add a section to the file, subclass `Section` and list it in `applying.SECTIONS`.
"""
