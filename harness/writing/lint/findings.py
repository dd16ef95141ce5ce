"""A fault that lint or a reviewer found."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["blocker", "error", "warning"]


@dataclass(frozen=True)
class Finding:
    rule: str
    """A lint rule, or a reviewer's name."""
    severity: Severity
    message: str
    line: int | None = None
    text: str = ""
    """The sentence, heading or command concerned."""

    def format_line(self, file_name: str) -> str:
        return f"{file_name}:{self.line}: {self}" if self.line else f"{file_name}: {self}"

    def __str__(self) -> str:
        return f"{self.severity} {self.rule}: {self.message}" + (f": “{self.text[:200]}”" if self.text else "")
