"""Cited reports: from a brief and documents to checked Markdown."""
