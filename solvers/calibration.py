"""The two confidence thresholds, and the file in which `claimcut calibrate` stores them."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from claimcut.inspect_compat import get_user_directory
from claimcut.solvers.setting_errors import SettingError, format_error_cause

Threshold = Annotated[float, Field(ge=0, le=1)]


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    verified_threshold: Threshold
    """The lowest confidence of a `verified` answer. With 1, no answer is verified."""
    decline_threshold: Threshold
    """Under this confidence, the status is `unsupported`."""
    model: str | None = None
    """The model that the thresholds were measured on. If set, any other model is refused."""
    precision: Threshold | None = None
    """The precision of `verified` that was certified."""

    @model_validator(mode="after")
    def _require_ordered_thresholds(self) -> Self:
        if self.decline_threshold > self.verified_threshold:
            raise ValueError("decline_threshold must not exceed verified_threshold")
        return self


def read_calibration(path: str | Path) -> Calibration:
    try:
        return Calibration.model_validate_json((get_user_directory() / Path(path).expanduser()).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        cause = format_error_cause(error)
        raise SettingError(f"calibration={path}: {cause}. Expected a file from `claimcut calibrate`.") from None


def select_calibration(calibration: Calibration | None, model_name: str, default: Calibration) -> Calibration:
    if calibration and calibration.model not in (None, model_name):
        raise SettingError(
            f"The calibration file is for {calibration.model}, not for {model_name}. Calibrate this model, or change "
            'the file\'s "model" if the weights are the same.'
        )
    return calibration or default
