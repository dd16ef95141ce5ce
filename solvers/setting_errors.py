"""The error for an invalid solver setting."""

from click import ClickException
from pydantic import BaseModel, ValidationError


class SettingError(ClickException, ValueError):
    """A solver cannot work with a setting. As a click error it ends `inspect` with its message alone."""

    exit_code = 2


def format_error_cause(error: Exception) -> str:
    """Return the first problem in a validation error with its field, or another error's message."""
    if isinstance(error, ValidationError):
        return ": ".join(map(str, [*error.errors()[0]["loc"], error.errors()[0]["msg"]]))
    return str(error)


def validate_settings[Checked: BaseModel](model: type[Checked], solver: str, **values: object) -> Checked:
    try:
        return model(**values)
    except ValidationError as error:
        messages = [
            f"{detail['loc'][0]}={detail['input']!r}: {detail['msg'].lower()}"
            if detail["loc"]
            else str(detail["ctx"]["error"])
            for detail in error.errors()
        ]
        raise SettingError(f"Impossible setting for {solver}: {'; '.join(messages)}.") from None
