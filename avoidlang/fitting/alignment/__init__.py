"""Finding a run of the protocol that gives an event record, with the subject's own responses."""
