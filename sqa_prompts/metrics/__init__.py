"""Scores for one answer, and statistics over many."""
