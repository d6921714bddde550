"""Extensions to numba. Only `internals.py` relies on its private classes."""
