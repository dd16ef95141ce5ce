"""Conversion between the typed records and the JSON of `GraphStore`."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import ValidationError
from pydantic_core import from_json, to_jsonable_python

from . import limits
from .archive import GraphArchive
from .argument_graph import ArgumentGraph
from .inputs import format_validation_error, get_valid_id
from .limits import GraphInputError
from .model import Json
from .results import Rejection

# Result keys whose strings are not claim ids, or are the ids of claims that the caller has just sent.
_KEYS_WITHOUT_TEXTS = frozenset(("rejected", "ids", "label", "runs", "run_id", "missing", "reason", "sources"))
_KEYS_INDEXED_BY_ID = frozenset(("labels", "betweenness"))


def serialize_result(graph: ArgumentGraph, result: object, **extra_fields: object) -> Json:
    """Convert `result` and `extra_fields` to JSON, and add `claims`: the text for each claim id that they mention."""
    fields: Json = to_jsonable_python(result) | to_jsonable_python(extra_fields)
    return fields | {"claims": graph.get_claim_texts(_iterate_ids(fields))}


def parse_archive(export: object) -> GraphArchive:
    try:
        return GraphArchive.model_validate_json(_encode_json(export))
    except ValidationError as error:
        raise GraphInputError(f"`graph` is not a result of export_graph: {format_validation_error(error)}") from None
    except TypeError, ValueError, RecursionError:
        raise GraphInputError("`graph` contains a value that is not valid JSON") from None


def abbreviate_rejections(rejections: Sequence[Rejection]) -> list[Rejection]:
    """Replace each rejected item that is long or not valid JSON with its ids."""
    return [Rejection(_abbreviate_item(rejection.item), rejection.reason) for rejection in rejections]


def _abbreviate_item(item: object) -> object:
    with suppress(TypeError, ValueError, RecursionError):
        if len(encoded := _encode_json(item)) <= limits.MAX_QUOTE_LENGTH:
            return from_json(encoded)
    return {key: item_id for key in ("id", "from", "to") if (item_id := get_valid_id(item, key))}


def _encode_json(value: object) -> bytes:
    return json.dumps(value, allow_nan=False, ensure_ascii=False).encode()


def _iterate_ids(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _iterate_ids(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in _KEYS_INDEXED_BY_ID:
                yield from item
            elif key not in _KEYS_WITHOUT_TEXTS:
                yield from _iterate_ids(item)
