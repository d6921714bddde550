"""From the trees of a file to a `Protocol`: merging, overrides, symbols and type checking."""
