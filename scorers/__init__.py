"""Scorers and their metrics."""

from claimcut.scorers.answers import answer, graph
from claimcut.scorers.grading import Grade, grade_answer
from claimcut.scorers.long_answers import citations
from claimcut.scorers.screen.scorer import grounding
from claimcut.scorers.streams import memory
from claimcut.scorers.verdicts import correction, verdict, verdict_graph

__all__ = [
    "Grade",
    "answer",
    "citations",
    "correction",
    "grade_answer",
    "graph",
    "grounding",
    "memory",
    "verdict",
    "verdict_graph",
]
