"""The tests that follow from a design: mixed ANOVAs, their follow-ups, and dose-response curves."""
