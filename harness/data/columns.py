"""Mapping from a file's column names to canonical field names."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

MAX_HEADER_LINES = 30

Fields = Mapping[str, Sequence[str]]
"""Each canonical field name, with its synonyms in order of preference."""


def match_columns(columns: Iterable[str], fields: Fields) -> dict[str, list[str]]:
    """Find the columns of each field, ignoring case, spaces and punctuation.

    A field has several when they are numbered, as in "doc 1" and "doc 2".

    >>> match_columns(["Query ", "Doc 1", "Doc 2", "notes"], {"question": ["query"], "documents": ["doc"]})
    {'question': ['Query '], 'documents': ['Doc 1', 'Doc 2']}
    """
    names = {field: [normalize_column_name(name) for name in (field, *synonyms)] for field, synonyms in fields.items()}
    known = {name for synonyms in names.values() for name in synonyms}
    by_name: dict[str, list[str]] = {}
    for column in columns:
        name = normalize_column_name(column)
        by_name.setdefault(name if name in known else name.rstrip("0123456789"), []).append(column)
    found = {field: [by_name[name] for name in synonyms if name in by_name] for field, synonyms in names.items()}
    return {field: choices[0] for field, choices in found.items() if choices}


@lru_cache(maxsize=1024)
def normalize_column_name(name: str) -> str:
    """Remove case and punctuation from `name`. Keep a leading underscore, as a row may have both `id` and `_id`."""
    return ("_" if name.startswith("_") else "") + re.sub(r"[\W_]+", "", name.casefold())
