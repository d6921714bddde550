"""Learners that are linear in their inputs: the actor-critic and its rivals, built from the same parts.

`docs/learners.md` has the equations.
"""
