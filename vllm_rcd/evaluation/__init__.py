"""Measure whether a store helps, by scoring held-out answers under many settings."""
