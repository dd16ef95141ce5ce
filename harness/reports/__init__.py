"""Comparisons, records, the leaderboard and the gate, over inspect logs of any task. Nothing here imports inspect."""

from claimcut.reports.comparison import Comparison, Report, compare_runs
from claimcut.reports.comparison_text import format_comparison_json, format_comparison_markdown
from claimcut.reports.gate import Margins, evaluate_gate, format_gate_markdown
from claimcut.reports.leaderboard import build_leaderboard
from claimcut.reports.leaderboard_text import (
    format_leaderboard_html,
    format_leaderboard_json,
    format_leaderboard_markdown,
)
from claimcut.reports.load import find_runs, load_run
from claimcut.reports.records.writer import add_provenance, write_records
from claimcut.reports.run import EvaluationRun, QuestionResult, Setup, Usage

__all__ = [
    "Comparison",
    "EvaluationRun",
    "Margins",
    "QuestionResult",
    "Report",
    "Setup",
    "Usage",
    "add_provenance",
    "build_leaderboard",
    "compare_runs",
    "evaluate_gate",
    "find_runs",
    "format_comparison_json",
    "format_comparison_markdown",
    "format_gate_markdown",
    "format_leaderboard_html",
    "format_leaderboard_json",
    "format_leaderboard_markdown",
    "load_run",
    "write_records",
]
