"""Holding an event record to the protocol, which also supplies the events that the rig did not list."""
