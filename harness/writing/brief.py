"""The brief: what a report is for, and what it must and must not say."""

import difflib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from claimcut.data import read_text, user_path
from claimcut.errors import InputError
from claimcut.writing.lint.topics import makes_claim, mentions_topic

MAX_BRIEF_BYTES = 100_000
MAX_TOPICS = 12
_SURROGATE_PAIR = re.compile(r"\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}", re.I)
ReportType = Literal["briefing", "explanation", "comparison", "how-to"]
EXAMPLE_BRIEF = """\
title: The companies of the Vell valley
type: briefing  # or explanation, comparison, how-to
audience: A new member of the regional council
goal: Which companies work in the valley, and what does each make or do?

# The rest is optional.
# key_message: The one thing that the reader must remember.
# scope: What the report covers.
# prior_knowledge: What the reader already knows.
# version_context: The version or date that the report applies to.
required_topics:  # Each becomes a subsection. A question works best.
  - Who founded Halden Labs?
  - How many people does Halden Labs employ?
out_of_scope:
  - the spring fair
forbidden_claims:
  - Halden Labs is the largest employer
"""


def _join_lines(value: object) -> object:
    return " ".join(value.split()) if isinstance(value, str) else value


def _convert_to_list(value: object) -> object:
    items = [line.strip("-* ") for line in value.split("\n")] if isinstance(value, str) else value
    return [item for item in items if item not in (None, "")] if isinstance(items, list | tuple) else items


def _normalize_type(value: object) -> object:
    name = "".join(filter(str.isalpha, value.lower())) if isinstance(value, str) else value
    return "how-to" if name == "howto" else name


Text = Annotated[str, StringConstraints(min_length=1, max_length=500), BeforeValidator(_join_lines)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_convert_to_list)]


class Brief(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    title: Text
    type: Annotated[ReportType, BeforeValidator(_normalize_type)]
    audience: Text
    goal: Text
    key_message: Text | None = None
    scope: Text | None = None
    prior_knowledge: Texts = Field((), max_length=50)
    version_context: Text | None = None
    out_of_scope: Texts = Field((), max_length=50)
    required_topics: Texts = Field((), max_length=MAX_TOPICS)
    forbidden_claims: Texts = Field((), max_length=50)

    def excludes(self, text: str) -> bool:
        is_forbidden = any(makes_claim(text, claim) for claim in self.forbidden_claims)
        return is_forbidden or any(mentions_topic(text, topic) for topic in self.out_of_scope)


class _BriefLoader(yaml.BaseLoader):  # type: ignore[misc]
    """Reads every scalar as text, so that `3.10` and `no` stay as written, and rejects repeated keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [_normalize_key(key.value) for key, _ in node.value if isinstance(key.value, str)]
        if len(set(keys)) < len(keys):
            raise yaml.YAMLError(f"the field {max(keys, key=keys.count)!r} occurs twice")
        return super().construct_mapping(node, deep)


def load_brief(brief: Brief | Mapping[str, Any] | str | Path) -> Brief:
    """Validate a mapping, or a YAML or JSON file. Raise `InputError` with each invalid field and its remedy."""
    if isinstance(brief, Brief):
        return brief
    source, fields = ("The brief", brief) if isinstance(brief, Mapping) else (str(brief), _read_fields(brief))
    fields = {_normalize_key(str(key)): value for key, value in fields.items() if value not in (None, "", "null", "~")}
    try:
        parsed = Brief.model_validate(fields)
    except ValidationError as error:
        problems = dict.fromkeys(map(_format_field_error, error.errors(include_input=False)))
        raise InputError(f"{source}: {' '.join(problems)}") from None
    for name, texts in (("required_topics", parsed.required_topics), ("key_message", [parsed.key_message or ""])):
        if conflict := next((text for text in texts if not text.endswith("?") and parsed.excludes(text)), None):
            raise InputError(f"{source}: field '{name}' has {conflict!r}, which the brief also excludes. Remove one.")
    return parsed


def _read_fields(path: str | Path) -> Mapping[str, Any]:
    if user_path(path).is_file() and user_path(path).stat().st_size > MAX_BRIEF_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_BRIEF_BYTES:,} bytes for a brief.")
    text = read_text(path).expandtabs(2)
    try:
        # JSON writes a character outside the basic plane as two escapes, which YAML would not join.
        fields = yaml.load(_SURROGATE_PAIR.sub(lambda match: json.loads(f'"{match[0]}"'), text), _BriefLoader)
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(f"{path}: not valid YAML or JSON ({cause}). Quote any value that has a colon.") from None
    if not isinstance(fields, dict):
        raise InputError(f"{path}: expected fields such as `title:`. `claimcut write --init FILE` writes an example.")
    return fields


def _normalize_key(key: str) -> str:
    return "_".join(key.lower().replace("-", " ").split())


def _format_field_error(detail: Mapping[str, Any]) -> str:
    name = str(detail["loc"][0])
    match detail["type"]:
        case "missing":
            return f"field '{name}' is missing or empty. Add it."
        case "extra_forbidden":
            options = difflib.get_close_matches(name, Brief.model_fields, 1) or Brief.model_fields
            return f"field {name!r:.60} is unknown. Remove it, or rename it to {' or '.join(options)}."
        case "string_type" | "tuple_type":
            return (
                f"field '{name}' must be text, or a list of texts where several are allowed. Quote text with a colon."
            )
        case _:
            return f"field '{name}': {detail['msg']}."
