"""The compact record of a run: JSON lines, a header and then one array for each question and epoch.

The header names the columns, so a reader ignores those that it does not know and the version rises only when a
meaning changes. Columns with one value throughout are stated once, in the header.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from claimcut.errors import InputError
from claimcut.reports.run import CORRECTNESS_SCORE_NAMES, EvaluationRun, QuestionResult, Setup, Usage

RECORD_FORMAT, FORMAT_VERSION, RECORD_SUFFIX = "claimcut-record", 1, ".record.jsonl"
SCORE_PREFIX, REDUCED_PREFIX = "score.", "reduced."
SCALAR_COLUMNS = [name for name in QuestionResult._fields if name not in ("usage", "scores", "reduced_scores")]


def encode_record(run: EvaluationRun) -> bytes:
    """Serialize `run`. The bytes do not depend on the order in which its samples finished."""
    rows = [_convert_to_row(outcome) for outcome in sorted(run.outcomes, key=lambda one: (one.id, one.epoch))]
    names = list(dict.fromkeys(name for row in rows for name in row))
    constant = {name: rows[0].get(name) for name in names[1:] if len({row.get(name) for row in rows}) == 1}
    columns = [name for name in names if name not in constant]
    header = {
        "format": RECORD_FORMAT,
        "version": FORMAT_VERSION,
        "setup": asdict(run.setup),
        "rows": len(rows),
        "constant": constant,
        "columns": columns,
    }
    lines = [header, *([row.get(name) for name in columns] for row in rows)]
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()


def decode_record(data: bytes, source: Path) -> EvaluationRun:
    try:
        header, *rows = map(json.loads, data.splitlines())
        validate_format(header, RECORD_FORMAT, source)
        if len(rows) != header["rows"]:
            raise ValueError(f"it has {len(rows)} of its {header['rows']} rows")
        outcomes = [
            _convert_from_row(header["constant"] | dict(zip(header["columns"], row, strict=True))) for row in rows
        ]
        setup = TypeAdapter(Setup).validate_python(header["setup"])
        results = TypeAdapter(list[QuestionResult], config={"allow_inf_nan": False}).validate_python(outcomes)
        if "code_digest" not in header["setup"] and _is_ambiguous_score(setup.score, results):
            setup = replace(setup, score=None)
        return EvaluationRun(source, setup, results)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        cause = " ".join(str(error).splitlines()[:3])
        raise InputError(f"{source} is corrupt ({cause}). Write it again with `claimcut record`.") from error


def validate_format(header: dict[str, Any], name: str, source: Path) -> None:
    if header["format"] != name:
        raise ValueError(f"its format is not {name}")
    if header["version"] != FORMAT_VERSION:
        raise InputError(
            f"{source} has format version {header['version']!r}, and this reads {FORMAT_VERSION}. Upgrade claimcut."
        )


def _is_ambiguous_score(score: str | None, results: list[QuestionResult]) -> bool:
    """Records without a `code_digest` field name the first binary score, which can be a flag such as `refused`."""
    return score not in CORRECTNESS_SCORE_NAMES and len({key for result in results for key in result.scores}) > 1


def _convert_to_row(outcome: QuestionResult) -> dict[str, Any]:
    numbers = outcome.usage._asdict()
    for prefix, scores in ((SCORE_PREFIX, outcome.scores), (REDUCED_PREFIX, outcome.reduced_scores or {})):
        numbers |= {prefix + key: value for key, value in scores.items()}
    return {name: getattr(outcome, name) for name in SCALAR_COLUMNS} | {
        name: value if value is None else int(value) if value == int(value) else float(f"{value:.6g}")
        for name, value in numbers.items()
    }


def _convert_from_row(row: dict[str, Any]) -> tuple[Any, ...]:
    def get_scores(prefix: str) -> dict[str, Any]:
        return {
            name.removeprefix(prefix): row[name] for name in row if name.startswith(prefix) and row[name] is not None
        }

    fields = row | {
        "usage": [row.get(name) for name in Usage._fields],
        "scores": get_scores(SCORE_PREFIX),
        "reduced_scores": get_scores(REDUCED_PREFIX) or None,
    }
    return tuple(map(fields.get, QuestionResult._fields))
