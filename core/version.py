"""The release number. The schema records it, so that an older release never overwrites a newer one's SQL."""

VERSION = "1.1.0"
