"""The error for invalid user input."""

from collections.abc import Mapping

from click import ClickException


class InputError(ClickException, ValueError):
    """A file or setting cannot be used. The message names it, the cause and the remedy.

    As a click error it ends both `claimcut` and `inspect` with its message alone.
    """

    exit_code = 2

    def format_message(self) -> str:
        """Return the message without terminal control characters, which a file name or a server may contain."""
        from claimcut.rendering.formats import replace_control_characters

        return "\n".join(map(replace_control_characters, self.message.split("\n")))


def reject_unknown_settings(task: str, settings: Mapping[str, object]) -> None:
    """inspect only warns of a mistyped `-T`, and then runs the task's defaults."""
    if settings:
        raise InputError(
            f"The task {task} has no setting {', '.join(map(repr, settings))}. "
            "A solver's settings go after --solver, as in: --solver claimcut/orchestrator -S n=4"
        )
