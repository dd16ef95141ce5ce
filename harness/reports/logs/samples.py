"""Conversion of one sample of an inspect log to a `QuestionResult`."""

import re
from collections.abc import Callable
from functools import cache
from math import isfinite
from typing import Any

from claimcut.reports.logs.archive import Json
from claimcut.reports.provenance import compute_digest, redact_text
from claimcut.reports.run import FAILURES, Failure, QuestionResult, Status, Usage

GRADE_VALUES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
FAILURE_BY_SCORE_REASON: dict[str, Failure] = {
    "invalid_response_format": "unreadable",
    "no_response": "unreadable",
    "grader_failed": "errored",
    "scoring_failed": "errored",
}
FAILURE_BY_STOP_REASON: dict[str, Failure] = {"max_tokens": "truncated", "model_length": "overflow"}
TRUNCATION_MARKER = "...\n(content truncated)"
DOCUMENT_KEY = re.compile(
    r"doc|context|passage|paragraph|evidence|article|corpus|chunk|source|table|text", re.IGNORECASE
)
NO_DOCUMENTS_DIGEST = compute_digest({})
KIND_LABEL = re.compile(r"[\w.+ -]{1,32}")


def read_question_result(summary: Json, read_sample: Callable[[Json], Json]) -> QuestionResult:
    """Convert a sample summary. Usage and failure come from claimcut's scores, or else from the full sample."""
    metadata = summary.get("metadata") or {}
    scores = read_numeric_scores(summary.get("scores") or {})
    get_sample = cache(lambda: read_sample(summary))  # slow to read, so only when the summary lacks something

    failure: Failure | None
    if scores.keys() >= {"calls", "truncated", "overflow"}:
        usage = Usage(*(scores.pop(key, None) for key in Usage._fields))
        failure = next(iter([kind for kind in FAILURES if scores.pop(kind, 0)]), None)
    else:
        usage = _read_usage(summary, get_sample)
        failure = None if all(value == 1 for value in scores.values()) else _detect_failure(summary, get_sample)

    cluster, kind = metadata.get("cluster"), metadata.get("kind")
    return QuestionResult(
        id=str(summary["id"]),
        epoch=summary["epoch"],
        content=redact_text(str(metadata.get("content_hash") or _compute_content_digest(summary, get_sample))),
        cluster=None if cluster is None else compute_digest(str(cluster)),
        kind=None if kind is None else str(kind) if KIND_LABEL.fullmatch(str(kind)) else redact_text(str(kind)),
        status=_derive_status(scores),
        failure="errored" if summary.get("error") else failure,
        usage=usage,
        scores=scores,
        documents=None if "content_hash" in metadata else _compute_documents_digest(metadata, get_sample),
        answerable=_read_answerable(summary, get_sample) if "content_hash" in metadata else None,
    )


def read_numeric_scores(scores: Json) -> dict[str, float]:
    """Return each numeric value by its key or scorer name. A repeated key becomes `scorer/key`."""
    numbers: dict[str, float] = {}
    used_names = set()
    for scorer, score in scores.items():
        values = score["value"] if isinstance(score["value"], dict) else {scorer: score["value"]}
        for key, value in values.items():
            name = f"{scorer}/{key}" if key in used_names else key
            used_names.add(name)
            if (number := _parse_score_value(value)) is not None:
                numbers[name] = number
    return numbers


def _parse_score_value(value: Any) -> float | None:
    if isinstance(value, str):
        value = GRADE_VALUES.get(value, GRADE_VALUES.get(value.lower(), value))
    try:
        return float(value) if isfinite(float(value)) else None
    except TypeError, ValueError:
        return None


def _derive_status(scores: dict[str, float]) -> Status | None:
    if "verified" not in scores or "survived" not in scores:
        return None
    grounded = scores["survived"] or scores.get("support_width")  # a tied answer is grounded but does not survive
    return "verified" if scores["verified"] else "contested" if grounded else "unsupported"


def _read_usage(summary: Json, get_sample: Callable[[], Json]) -> Usage:
    usages, calls = list((summary.get("model_usage") or {}).values()), summary.get("turn_count")
    if not usages or calls != 1:  # inspect leaves cache hits out of `model_usage`, and a grader's calls out of turns
        outputs = [event["output"] for event in get_sample().get("events") or [] if event["event"] == "model"]
        if reported := [output["usage"] for output in outputs if output.get("usage")]:
            usages, calls = reported, len(reported)
    if not usages:
        return Usage(calls=calls)

    def total(key: str) -> int:
        return sum(one.get(key) or 0 for one in usages)

    cached = total("input_tokens_cache_read")
    read, written = total("input_tokens") + total("input_tokens_cache_write") + cached, total("output_tokens")
    costs = [one.get("total_cost") for one in usages]
    cost = None if None in costs else sum(costs)
    return Usage(read + written, read, written, cached, total("reasoning_tokens"), calls, cost)


def _detect_failure(summary: Json, get_sample: Callable[[], Json]) -> Failure | None:
    if summary.get("limit"):
        return "overflow" if get_sample()["limit"]["type"] == "context" else "truncated"
    stops = [
        FAILURE_BY_STOP_REASON.get(choice.get("stop_reason"))
        for choice in get_sample().get("output", {}).get("choices", [])
    ]
    reasons = [FAILURE_BY_SCORE_REASON.get(score.get("reason")) for score in summary["scores"].values()]
    return next(filter(None, stops + reasons), None)


def _compute_content_digest(summary: Json, get_sample: Callable[[], Json]) -> str:
    """Hash the input, choices and target, reading the full sample if the summary truncates them."""
    text, target = summary["input"], summary["target"]
    messages = [{"role": "user", "content": text}] if isinstance(text, str) else text
    targets = [target] if isinstance(target, str) else target
    parts = [*(message["content"] for message in messages), *targets]
    is_truncated = any(not isinstance(part, str) or part.endswith(TRUNCATION_MARKER) for part in parts)
    if is_truncated and (full := get_sample()) is not summary:
        return _compute_content_digest(full, lambda: full)
    return compute_digest([[(one["role"], one["content"]) for one in messages], summary.get("choices"), targets])


def _compute_documents_digest(summary_metadata: Json, get_sample: Callable[[], Json]) -> str:
    """Hash the metadata values whose keys suggest documents, as the dataset gave them and before any solver ran."""
    if not any(map(DOCUMENT_KEY.search, summary_metadata)):
        return NO_DOCUMENTS_DIGEST
    sample = get_sample()
    initial_sample = next(
        (one["sample"] for one in sample.get("events") or [] if one["event"] == "sample_init"), sample
    )
    metadata = initial_sample.get("metadata") or {}
    return compute_digest({key: value for key, value in metadata.items() if DOCUMENT_KEY.search(key)})


def _read_answerable(summary: Json, get_sample: Callable[[], Json]) -> bool | None:
    """Return whether a sample of claimcut's tasks has an answer, or None if it does not say."""
    gold = summary["metadata"].get("gold")
    if isinstance(gold, str):  # a summary replaces a large value with a note
        gold = get_sample()["metadata"]["gold"]
    if isinstance(gold, dict) and "answerable" in gold:
        return bool(gold["answerable"])
    return False if summary["target"] in ("not_determinable", ["not_determinable"]) else None
