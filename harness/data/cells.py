"""Parsing of JSON values, and of lists and objects that are serialized in one cell."""

import ast
import json
import math
import re
from collections import Counter
from typing import Any

from claimcut.data.limits import MAX_NESTING, MAX_TEXT_CHARACTERS

NESTING_ERROR = f"it is nested deeper than the limit of {MAX_NESTING} levels"
SERIALIZED_VALUE_START = re.compile(r"""\s*(?:\[\s*\]\s*$|[\[{][\[{\s]*["'])""")
# NumPy prints ['a' 'b'], which Python would read as the one string 'ab', and wraps inner lists in array(...).
NUMPY_SYNTAX = re.compile(
    r"""(?P<keep> '(?:[^'\\]++|\\.)*+'? | "(?:[^"\\]++|\\.)*+"? | [)}\]] ) (?P<gap> \s+(?=["'{\[]|array) )?
    | array(?=\() | ,\s*+dtype=\w+""",
    re.DOTALL | re.VERBOSE,
)


def parse_cell(value: Any) -> Any:
    """Parse a string that holds a list or object in JSON, Python or NumPy syntax. Return other values unchanged."""
    if not isinstance(value, str) or not SERIALIZED_VALUE_START.match(value):
        return value
    try:
        parsed = DECODER.decode(value)
    except json.JSONDecodeError:
        parsed = _parse_python_literal(value)
    except RecursionError:
        raise ValueError(NESTING_ERROR) from None
    if value.count("{") + value.count("[") > MAX_NESTING:
        check_nesting(parsed)
    return parsed


def parse_list(value: Any) -> list[Any]:
    """Return `value` as a list. An object of equally long lists, the hub's columnar form, becomes a list of objects."""
    if isinstance(value, dict):
        columns = list(value.values())
        if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
            return [dict(zip(value, items, strict=True)) for items in zip(*columns, strict=True)]
    return value if isinstance(value, list) else [value]


def is_blank(value: object) -> bool:
    """Return whether `value` is None, NaN or only whitespace."""
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


def check_nesting(value: Any) -> None:
    """Raise ValueError when lists and objects are nested deeper than `MAX_NESTING`."""
    level = [[value]]
    for _ in range(MAX_NESTING + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) in (list, dict)
        ]
        if not level:
            return
    raise ValueError(NESTING_ERROR)


def _parse_python_literal(text: str) -> Any:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"it is not JSON, and longer than the limit of {MAX_TEXT_CHARACTERS:,} characters")
    text = NUMPY_SYNTAX.sub(lambda match: (match["keep"] or "") + ("," if match["gap"] else ""), text)
    try:
        return ast.literal_eval(text.strip())
    except SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        raise ValueError("it is malformed or truncated") from None


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} occurs twice in one object")
    return mapping


# Decimals stay strings; otherwise the answer 1.10 would become 1.1.
DECODER = json.JSONDecoder(parse_float=str, object_pairs_hook=_reject_duplicate_keys, strict=False)
