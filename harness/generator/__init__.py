"""Seeded multi-hop questions about invented people and places, each with its true argument."""

from claimcut.generator.questions import generate

__all__ = ["generate"]
