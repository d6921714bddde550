"""What numba needs to be taught, and the only code that uses its internals, with `jit.py`."""
