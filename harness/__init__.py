"""Checked answers from cheap open-weight models, and the paired statistics to prove it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from claimcut.api import Collection, Result, ask, ask_async, load_collection, verify_claim, verify_claim_async
    from claimcut.api.reports import Report, write_report, write_report_async
    from claimcut.writing.lint.report import lint_report

# The function is not called `verify`, since `claimcut.verify` is the module of the verify task.
__all__ = [
    "Collection",
    "Report",
    "Result",
    "ask",
    "ask_async",
    "lint_report",
    "load_collection",
    "verify_claim",
    "verify_claim_async",
    "write_report",
    "write_report_async",
]


_MODULES = dict.fromkeys(("Report", "write_report", "write_report_async"), "api.reports")
_MODULES["lint_report"] = "writing.lint.report"


def __getattr__(name: str) -> Any:
    """inspect is slow to import, and neither `claimcut --help` nor the graph needs it."""
    if name not in __all__:
        raise AttributeError(f"module 'claimcut' has no attribute {name!r}")
    return getattr(import_module(f"claimcut.{_MODULES.get(name, 'api')}"), name)
