"""Fit a learner's settings to the data of real animals."""
