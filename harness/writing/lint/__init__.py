"""Checks of a Markdown report against its sources, without a model."""
