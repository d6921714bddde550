"""One module for each command, named after it, with a function `command`."""

# In the order of `--help`, which is the order in which they are needed.
NAMES = (
    "list",
    "new",
    "check",
    "explain",
    "trace",
    "run",
    "report",
    "test",
    "sweep",
    "power",
    "fit",
    "bundle",
    "diff",
    "schema",
)
