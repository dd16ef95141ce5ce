"""A screen's estimate and result, as Markdown and as JSON."""

from collections.abc import Mapping, Sequence

from claimcut.rendering.formats import (
    escape_markdown,
    format_dollars,
    format_json,
    format_number,
    format_percent,
    format_table,
)
from claimcut.scorers.screen.grading import KINDS, OUTCOMES
from claimcut.scorers.usage import FAILURES
from claimcut.screening.recommendation import Recommendation
from claimcut.screening.runner import ScreenResult

RATE_HEADERS = {
    "grounded": "Grounded",
    "answerable_grounded": "Where answerable",
    "known_memorized": "Memorized, of facts known",
}
UNPRICED_NOTE = "A model without a price counts towards the cap only if its provider reports a bill."


def format_estimate(estimates: Mapping[str, float | None], calls: int, cap: float) -> str:
    rows = [[escape_markdown(name), format_number(calls), format_dollars(cost)] for name, cost in estimates.items()]
    known = [cost for cost in estimates.values() if cost is not None]
    rows.append(["Total", format_number(calls * len(rows)), format_dollars(sum(known) if known else None)])
    note = f"The cap is {format_dollars(cap)}. Thinking comes on top of the estimate."
    if None in estimates.values():
        note += f" {UNPRICED_NOTE}"
    return f"{format_table(['Model', 'Calls', 'Estimated cost'], rows)}\n\n{note}"


def format_screen_markdown(results: Sequence[ScreenResult], recommendation: Recommendation) -> str:
    overall_rows, kind_rows = [], []
    for result in sorted((result for result in results if result.run), key=lambda result: -result.metrics["grounded"]):
        name, metrics = escape_markdown(result.candidate.id), result.metrics
        rates = [_format_rate(metrics, key) for key in RATE_HEADERS]
        failure_counts = [format_number(metrics[failure]) for failure in FAILURES]
        overall_rows.append([name, *rates, *failure_counts, format_dollars(metrics.get("cost"))])
        for kind in KINDS:
            if f"{kind}_grounded" in metrics:
                kind_rows.append([name, kind, *(_format_rate(metrics, f"{kind}_{outcome}") for outcome in OUTCOMES)])
    header = ["Model", *RATE_HEADERS.values(), *map(str.capitalize, FAILURES), "Cost"]
    kind_header = ["Model", "Items", *map(str.capitalize, OUTCOMES)]
    blocks = [format_table(header, overall_rows), format_table(kind_header, kind_rows, 2)] if overall_rows else []
    blocks += [escape_markdown(f"{r.candidate.id} was not screened. {r.error}") for r in results if r.error]
    blocks.append(f"Brackets hold 95% intervals. {recommendation.rule}")
    blocks.append(_format_recommendation(recommendation) if overall_rows else "No model could be screened.")
    return "\n\n".join(blocks)


def format_screen_json(results: Sequence[ScreenResult], recommendation: Recommendation) -> str:
    models = [
        {"id": r.candidate.id, "log": r.run and str(r.run.source), "error": r.error, "metrics": r.metrics}
        for r in results
    ]
    best_id, tied_ids = recommendation.model and recommendation.model.id, recommendation.tied_ids
    return format_json({"models": models, "rule": recommendation.rule, "recommended": best_id, "tied": tied_ids})


def _format_rate(metrics: Mapping[str, float], key: str) -> str:
    return format_percent(metrics[key], (metrics[f"{key}_low"], metrics[f"{key}_high"])) if key in metrics else "–"


def _format_recommendation(recommendation: Recommendation) -> str:
    if not recommendation.model:
        return "No model is good enough."
    text, tied = f"Recommended: {recommendation.model.id}.", ", ".join(recommendation.tied_ids)
    return escape_markdown(f"{text} It does not differ significantly from {tied}." if tied else text)
