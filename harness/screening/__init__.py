"""The grounding screen's items, and the screening of a list of models."""
