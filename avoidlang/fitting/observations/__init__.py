"""From a table of trials to observations that have been held to the protocol."""
