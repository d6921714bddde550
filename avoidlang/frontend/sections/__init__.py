"""A reader for each section of a protocol."""
