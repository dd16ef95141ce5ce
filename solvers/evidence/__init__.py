"""Checks of statements against their source sentences."""
