"""A memory in a file: its storage, corrections of its sources, and its display."""

from claimcut.memory.corrections import CorrectionPreview, apply_correction, preview_correction
from claimcut.memory.file import MemoryFile

__all__ = ["CorrectionPreview", "MemoryFile", "apply_correction", "preview_correction"]
