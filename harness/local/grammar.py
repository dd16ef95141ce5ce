"""Translate a JSON schema into a regular expression."""

import re

from outlines_core.json_schema import build_regex_from_schema


def build_json_pattern(schema: str) -> str:
    """Return a pattern for compact JSON. OpenVINO's schema mode allows any whitespace, which small models waste."""
    # OpenVINO prints a warning for this range, and for escapes that it does not need.
    pattern: str = build_regex_from_schema(schema, " ?").replace(r"\x7F-\x9F", "")
    return re.sub(r"\\(.)", lambda escape: escape[1] if escape[1] in "&~#" else escape[0], pattern)
