"""The model of an experiment, and nothing of how it is read or run. Nothing here imports numba."""
