"""Readers for the inspect logs of any task."""
