"""The entry point through which inspect finds our tasks, solvers, scorers and model provider."""

from claimcut import local, multihop, report, scorers, screen, solvers, stream, verify

__all__ = ["local", "multihop", "report", "scorers", "screen", "solvers", "stream", "verify"]
