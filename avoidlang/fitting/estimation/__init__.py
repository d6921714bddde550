"""Estimates and intervals from any log-likelihood that comes as one term a subject."""
