"""Grading for the grounding screen."""
