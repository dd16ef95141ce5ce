"""Lenient parsing of JSON objects in a reply: surrounding prose, other quotes and trailing commas are accepted."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import Any

MAX_DEPTH = 32
MAX_OBJECTS = 16
MAX_REPAIR_CHARACTERS = 20_000
"""Repair takes superlinear time, so a longer object must be valid JSON."""

_OBJECT_START = re.compile(r"""\{\s*(?:["'“]|\w+\s*:|//|/\*)""")
_DOUBLE_QUOTED = r'"(?:[^"\\]|\\.)*+(?P<end>")?'
_SINGLE_QUOTED = r"""(?<!\w)'(?:[^'"\\\n]|\\.|'(?=\w))*+'"""
_TOKEN = re.compile(rf"{_DOUBLE_QUOTED}|{_SINGLE_QUOTED}|[{{}}\[\]]", re.S)


def find_object_spans(text: str) -> list[tuple[int, int]]:
    """Return the offsets of the last `MAX_OBJECTS` outermost objects. An unclosed object extends to the end."""
    return list(_iterate_spans(text))[-MAX_OBJECTS:]


def parse_object(source: str) -> dict[str, Any] | None:
    if _measure_depth(source) > MAX_DEPTH:
        return None
    found: object = None
    with suppress(ValueError, RecursionError):
        try:
            found = json.loads(source, strict=False)
        except ValueError:
            import json_repair  # Slow to import, and every start of inspect imports this module.

            found = json_repair.loads(source, skip_json_loads=True) if _can_repair(source) else None
    return found if isinstance(found, dict) else None


def is_truncated_json(text: str) -> bool:
    """Return whether `text` ends inside a value of an object. Repair would accept the partial value as complete."""
    spans = find_object_spans(text)
    if not spans or spans[-1][1] < len(text):
        return False
    source = text[spans[-1][0] :].rstrip("` \n")
    *_, last = _TOKEN.finditer(source)
    is_open_string = last[0].startswith('"') and not last["end"]
    return not source.endswith("}") and (is_open_string or last.end() < len(source) or last[0] in "{[")


def _can_repair(source: str) -> bool:
    """json-repair also recurses into parentheses, and takes seconds if they are deeply nested."""
    steps = (1 if bracket == "(" else -1 for bracket in re.findall("[()]", source))
    depths = accumulate(steps, lambda depth, step: max(0, depth + step))
    return len(source) <= MAX_REPAIR_CHARACTERS and max(depths, default=0) <= MAX_DEPTH


def _iterate_spans(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while opening := _OBJECT_START.search(text, end):
        end = next((stop for depth, stop in _iterate_depths(text, opening.start()) if depth == 0), len(text))
        yield opening.start(), end


def _measure_depth(source: str) -> int:
    return max(depth for depth, _ in _iterate_depths(source, 0))


def _iterate_depths(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Yield the nesting depth after each string and bracket, with the end offset of that token."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "{[") - (token[0] in "}]")
        yield depth, token.end()
