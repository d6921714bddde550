"""Leading a subject through what a real one did, to find how likely the learner makes it."""
