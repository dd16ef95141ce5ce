"""Validation of the command-line options that the tasks share."""

from claimcut.errors import InputError
from claimcut.inspect_compat import has_ignored_solver_arguments


def reject_ignored_solver_arguments(default_solver: str) -> None:
    """Raise InputError if `-S` was given without `--solver`, which inspect would ignore."""
    if has_ignored_solver_arguments():
        raise InputError(f"-S and --solver-config have no effect without --solver. Add: --solver {default_solver}")
