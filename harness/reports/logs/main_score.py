"""Selection of the score that a comparison uses when none is named."""

from claimcut.reports.logs.archive import Json
from claimcut.reports.run import CORRECTNESS_SCORE_NAMES

LETTER_GRADES = ("C", "P", "I", "N")


def select_main_score(header: Json, summaries: list[Json]) -> str | None:
    """Return the score that the task declares, else one that evidently measures correctness, else None.

    The values alone never decide, because a flag such as `refused` is also 0 or 1.
    """
    spec = header["eval"]
    if declared := (spec.get("metadata") or {}).get("main_score"):
        return str(declared)
    values_by_scorer = {
        scorer: score["value"] for summary in summaries for scorer, score in (summary.get("scores") or {}).items()
    }
    # The header has the task's order of scorers, even if the first one skipped the first sample.
    ordered_scorers = [score["scorer"] for score in (header.get("results") or {}).get("scores") or []]
    scorers = [name for name in dict.fromkeys([*ordered_scorers, *values_by_scorer]) if name in values_by_scorer]
    if not scorers:
        return None
    keys_by_scorer = {
        name: values_by_scorer[name] if isinstance(values_by_scorer[name], dict) else {name: values_by_scorer[name]}
        for name in scorers
    }

    headline = spec.get("headline_metric") or {}
    is_declared = headline.get("scorer") in scorers
    scorer = headline["scorer"] if is_declared else scorers[0]
    values = keys_by_scorer[scorer]
    if headline.get("score") in values:
        candidates = [headline["score"]]
    elif len(values) == 1 and (is_declared or len(scorers) == 1):
        candidates = list(values)
    else:
        candidates = [name for name in CORRECTNESS_SCORE_NAMES if name in values]
        graded = [key for key, value in values.items() if value in LETTER_GRADES]
        if len(graded) == 1:
            candidates += graded
    if not candidates:
        return None
    is_repeated_key = any(candidates[0] in keys_by_scorer[name] for name in scorers[: scorers.index(scorer)])
    return f"{scorer}/{candidates[0]}" if is_repeated_key else str(candidates[0])
