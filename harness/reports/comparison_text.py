"""A comparison as Markdown and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from claimcut.rendering.formats import (
    divide_total,
    escape_markdown,
    format_dollars,
    format_json,
    format_number,
    format_p_value,
    format_percent,
    format_points,
    format_question_count,
    format_table,
)
from claimcut.reports.comparison import Comparison, Report
from claimcut.reports.conclusion import format_conclusion, list_cautions
from claimcut.reports.flips import Flip
from claimcut.reports.summary import Summary

MAX_LISTED_IDS = 8
MAX_TEXT_CHARACTERS = 300


def format_comparison_json(report: Report, indent: int | None = 2, flips: Sequence[Flip] | None = None) -> str:
    fields = asdict(report) | {"notes": list_cautions(report), "conclusion": format_conclusion(report)}
    if flips is not None:
        fields["flips"] = list(map(asdict, flips))
    return format_json(fields, indent)


def format_comparison_markdown(report: Report, flips: Sequence[Flip] | None = None) -> str:
    return "\n\n".join([*format_comparison_blocks(report, flips), escape_markdown(format_conclusion(report))])


def format_comparison_blocks(report: Report, flips: Sequence[Flip] | None = None) -> list[str]:
    """Return the Markdown blocks of a report, without its conclusion. `flips` replace the lists of ids."""
    base, summaries = report.baseline, [report.baseline, *report.arms]
    scope = format_question_count(base.n, report.comparisons[0].clusters, report.unscored)
    models = ", ".join(dict.fromkeys(summary.setup.model for summary in summaries))
    is_fractional = any(summary.fractional for summary in summaries)
    blocks = [
        f"## {escape_markdown(f'{base.setup.dataset}: {base.score} on {scope}, with {models}')}",
        _format_columns([one.name for one in summaries], [_build_arm_column(one, is_fractional) for one in summaries]),
        f"### Against {escape_markdown(base.name)}",
        _format_columns(
            [one.arm for one in report.comparisons],
            [_build_comparison_column(one, is_fractional) for one in report.comparisons],
        ),
    ]
    if base.by_kind:
        blocks += ["### By kind", _format_kind_table(report)]
    if report.factorial:
        rows = [
            [
                escape_markdown(term.name),
                format_points(term.difference, term.interval),
                format_p_value(term.p_value),
                format_p_value(term.p_holm),
            ]
            for term in report.factorial
        ]
        blocks += ["### 2×2 design", format_table(["Effect", "Points (95%)", "Mid-p", "Holm"], rows)]
    if flip_lines := _format_flip_ids(report) if flips is None else list(map(_format_flip, flips)):
        blocks += ["### Questions that flipped", "\n".join(flip_lines)]
    if notes := list_cautions(report):
        blocks += ["### Cautions", "\n".join(f"- {escape_markdown(note)}" for note in notes)]
    return blocks


def _format_columns(names: list[str], columns: list[dict[str, str]]) -> str:
    """Return a table with one column per arm, omitting rows that are empty in all columns."""
    rows = [[key, *(column[key] or "–" for column in columns)] for key in columns[0] if any(c[key] for c in columns)]
    return format_table(["", *map(escape_markdown, names)], rows)


def _build_arm_column(arm: Summary, is_fractional: bool) -> dict[str, str]:
    failures = ", ".join(f"{format_number(count)} {kind}" for kind, count in arm.failures.items() if count)
    return {
        "Mean score (95%)" if is_fractional else "Correct (95%)": format_percent(arm.accuracy, arm.interval),
        "Epochs": f"{arm.epochs}, {escape_markdown(arm.setup.reducer or 'mean')}" if arm.epochs > 1 else "",
        "Verified": format_percent(arm.verified.coverage) if arm.verified else "",
        "Correct when verified": format_percent(arm.verified.accuracy, arm.verified.interval) if arm.verified else "",
        "Tokens per question": format_number(divide_total(arm.tokens, arm.n)),
        "of which cached": format_number(divide_total(arm.cached_tokens or None, arm.n), ""),
        "of which reasoning": format_number(divide_total(arm.reasoning_tokens or None, arm.n), ""),
        "Calls per question": format_number(divide_total(arm.calls, arm.n)),
        "Cost": format_dollars(arm.cost),
        "Correct per dollar": format_number(arm.correct_per_dollar, ""),
        "Correct per million tokens": format_number(arm.correct_per_million_tokens),
        "Left without an answer": failures or "0",
    }


def _build_comparison_column(one: Comparison, is_fractional: bool) -> dict[str, str]:
    clean = one.without_failures
    budget = f"{format_number(one.token_ratio)}×, {'matched' if one.budget_matched else 'not matched'}"
    counts = {
        "Both right": format_number(one.both),
        "Only the arm (wins)": format_number(one.wins),
        "Only the baseline (losses)": format_number(one.losses),
        "Neither": format_number(one.neither),
    }
    if is_fractional:
        counts = {
            "Questions scored higher": format_number(len(one.gained)),
            "Questions scored lower": format_number(len(one.lost)),
        }
    return counts | {
        "Difference in points (95%)": format_points(one.difference, one.interval),
        "Mid-p": format_p_value(one.p_value),
        "Exact p": format_p_value(one.p_exact),
        "Mid-p after Holm": format_p_value(one.p_holm),
        "Smallest detectable gap": "none" if one.detectable_gap is None else f"{100 * one.detectable_gap:.1f}",
        "Token budget": "unknown" if one.token_ratio is None else budget,
        "Tokens per extra correct": format_number(one.tokens_per_extra_correct, ""),
        "Cost per extra correct": format_dollars(one.cost_per_extra_correct, ""),
        "Pairs with no overflow or fault": format_number(clean.n) if clean else "",
        "Difference on those": format_points(clean.difference, clean.interval) if clean else "",
        "Mid-p on those": format_p_value(clean.p_value) if clean else "",
    }


def _format_kind_table(report: Report) -> str:
    rows = []
    for kind, baseline_rate in report.baseline.by_kind.items():
        row = [escape_markdown(kind), format_number(baseline_rate.n), format_percent(baseline_rate.value)]
        for effect in (comparison.by_kind[kind] for comparison in report.comparisons):
            score = format_percent(abs(baseline_rate.value + effect.difference))
            row.append(f"{score}, {format_points(effect.difference, effect.interval)}")
        rows.append(row)
    names = [escape_markdown(summary.name) for summary in (report.baseline, *report.arms)]
    return format_table(["Kind", "Questions", *names], rows)


def _format_flip_ids(report: Report) -> list[str]:
    return [
        f"- {escape_markdown(one.arm)} {verb}: {_format_ids(ids)}"
        for one in report.comparisons
        for verb, ids in (("gained", one.gained), ("lost", one.lost))
        if ids
    ]


def _format_flip(flip: Flip) -> str:
    def shorten(text: str) -> str:
        return escape_markdown(text[:MAX_TEXT_CHARACTERS] + ("…" if len(text) > MAX_TEXT_CHARACTERS else ""))

    answers = [("Expected", flip.target or "(none)"), ("Baseline", flip.baseline_answer), ("Arm", flip.arm_answer)]
    heading = (
        f"- {shorten(flip.arm)} {'gained' if flip.gained else 'lost'} {shorten(flip.id)}: {shorten(flip.question)}"
    )
    return "\n".join([heading, *(f"  - {label}: {shorten(text)}" for label, text in answers if text is not None)])


def _format_ids(ids: list[str]) -> str:
    rest = f", and {len(ids) - MAX_LISTED_IDS} more" if len(ids) > MAX_LISTED_IDS else ""
    return ", ".join(map(escape_markdown, ids[:MAX_LISTED_IDS])) + rest
