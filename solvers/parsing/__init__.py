"""Parsing of model output into replies, JSON objects and short answers."""

from claimcut.solvers.parsing.abstention import is_abstention
from claimcut.solvers.parsing.reading import REMEDIES, Answer, Failure, Reply, read_answer, read_object, read_output

__all__ = ["REMEDIES", "Answer", "Failure", "Reply", "is_abstention", "read_answer", "read_object", "read_output"]
