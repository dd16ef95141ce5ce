"""The items of a batch. They are validated on ingestion, one at a time, so an invalid item rejects only itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, TypeAdapter, ValidationError

from . import limits
from .limits import GraphInputError
from .model import ClaimType, Relation

_MAX_REPORTED_ERRORS = 5


def _require_non_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _limit_length(max_length: int) -> StringConstraints:
    return StringConstraints(strict=True, max_length=max_length)


_NON_BLANK = AfterValidator(_require_non_blank)
_INT_TO_STR = BeforeValidator(lambda value: str(value) if type(value) is int else value)
_BLANK_TO_NONE = BeforeValidator(lambda value: None if isinstance(value, str) and not value.strip() else value)

Id = Annotated[str, _limit_length(limits.MAX_ID_LENGTH), _NON_BLANK, _INT_TO_STR]
StoredId = Annotated[str, _limit_length(3 * limits.MAX_ID_LENGTH), _NON_BLANK, _INT_TO_STR]  # may be RUN:ID
ClaimText = Annotated[str, _limit_length(limits.MAX_CLAIM_LENGTH), _NON_BLANK]
LongText = Annotated[str, _limit_length(limits.MAX_QUOTE_LENGTH)]
Fraction = Annotated[float, Field(strict=True, ge=0, le=1)]
_Confidence = Annotated[Fraction, Field(description="From 0 to 1.")]
RunIds = Annotated[
    list[Id] | None, Field(max_length=limits.MAX_RUNS_PER_ITEM, description="Runs besides the call's own.")
]
_TargetId = Annotated[StoredId, Field(alias="to", description="The id of the claim that is supported or attacked.")]
_Group = Annotated[
    Id | None,
    _BLANK_TO_NONE,
    Field(description="A run's edges into one claim are all needed together. Different groups are alternatives."),
]


@dataclass(frozen=True)
class DocumentInput:
    text: Annotated[str, _limit_length(limits.MAX_CHARACTERS_PER_GRAPH)]
    id: Annotated[Id | None, Field(description="Defaults to doc1, doc2, ...")] = None
    title: LongText | None = None


@dataclass(frozen=True)
class NodeInput:
    id: Annotated[Id, Field(description="Your name for the claim, which your edges use.")]
    claim: Annotated[ClaimText, Field(description="One self-contained sentence: names, not pronouns.")]
    type: Annotated[
        ClaimType,
        Field(
            description="given: stated by a document. inference, conclusion: follows from its premises. "
            "assumption: taken without a source. action: something to do if its premises hold."
        ),
    ]
    confidence: _Confidence = 1.0
    quote: Annotated[LongText | None, _BLANK_TO_NONE, Field(description="For a given: a document's exact words.")] = (
        None
    )
    document: Annotated[Id | None, _BLANK_TO_NONE, Field(description="For a given: the quoted document's id.")] = None
    question: Annotated[LongText | None, _BLANK_TO_NONE, Field(description="For a conclusion: its question.")] = None
    answer: Annotated[ClaimText | None, _BLANK_TO_NONE, Field(description="For a conclusion: the short answer.")] = None
    run_ids: RunIds = None


@dataclass(frozen=True)
class EdgeInput:
    premise: Annotated[StoredId, Field(alias="from", description="The id of the premise, or of the attacker.")]
    target: _TargetId
    relation: Relation
    confidence: _Confidence = 1.0
    group: _Group = None
    run_ids: RunIds = None


@dataclass(frozen=True)
class EdgeAddress:
    """The fields that identify an edge's derivation. They may be valid when the rest of the edge is not."""

    target: _TargetId
    group: _Group = None
    run_ids: RunIds = None


def parse_item[T](item_type: type[T], item: object) -> T:
    """Validate `item`, an input record or its JSON form, as `item_type`. Raise `GraphInputError` if it is invalid."""
    annotation: Any = item_type
    try:
        parsed: T = _get_adapter(annotation).validate_python(_convert_to_json(item))
    except ValidationError as error:
        raise GraphInputError(format_validation_error(error)) from None
    return parsed


def validate_value[T](annotation: Any, value: T, name: str) -> T:
    """Return `value` if it satisfies `annotation`, and otherwise raise a `GraphInputError` that mentions `name`."""
    try:
        _get_adapter(annotation).validate_python(value)
    except ValidationError as error:
        raise GraphInputError(format_validation_error(error).replace("item", name, 1)) from None
    return value


def get_valid_id(item: object, key: str) -> str:
    """Return the value of JSON key `key` in a rejected `item`, or "" if it is missing or not a valid id."""
    fields = _convert_to_json(item)
    try:
        return str(_get_adapter(StoredId).validate_python(fields.get(key))) if isinstance(fields, dict) else ""
    except ValidationError:
        return ""


def format_validation_error(error: ValidationError, parameter_names: Sequence[str] = ()) -> str:
    """Return "field: cause" for each invalid field. `parameter_names` names the positional arguments."""
    names: dict[int | str, str] = dict(enumerate(parameter_names))
    messages = []
    for detail in error.errors(include_input=False)[:_MAX_REPORTED_ERRORS]:
        field, *subfields = detail["loc"] or ("item",)
        path = ".".join(map(str, [names.get(field, field), *subfields]))
        if detail["type"] in ("model_type", "dataclass_type"):
            messages.append(f"{path}: must be an object")
        else:
            messages.append(f"{path}: {detail['msg'].removeprefix('Value error, ')}")
    return "; ".join(messages)


@cache
def _get_adapter(item_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(item_type)


def _convert_to_json(item: object) -> object:
    """pydantic does not validate the fields of a dataclass instance, so records are validated as dicts."""
    if isinstance(item, EdgeInput):
        return vars(item) | {"from": item.premise, "to": item.target}
    return vars(item) if isinstance(item, NodeInput | DocumentInput) else item
