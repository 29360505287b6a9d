"""Learners, as init and update functions over explicit state."""
