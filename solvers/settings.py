"""The solvers' settings, checked before any model is called."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from claimcut.solvers.calibration import Calibration, read_calibration
from claimcut.solvers.setting_errors import validate_settings

Context = Literal["routes", "full"]
ReplyForm = Literal["auto", "short", "steps", "graph"]

MAX_RUNS = 64
RunCount = Annotated[int, Field(ge=1, le=MAX_RUNS)]
Temperature = Annotated[float, Field(ge=0, le=2)]


class SamplingSettings(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    n: RunCount
    temp: Temperature
    context: Context
    early_stop: bool
    budget_tokens: Annotated[int, Field(ge=1)] | None


class ThresholdSettings(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    min_probability: Annotated[float, Field(ge=0, le=1)]


class MemorySettings(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    memory: bool
    procedure: bool
    refine_every: Annotated[int, Field(ge=1)]
    mean_calls: Annotated[float, Field(ge=1, le=1000)] | None


class HistorySettings(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    history_length: Annotated[int, Field(ge=1, le=100)]


class Settings(BaseModel):
    """See `orchestrator`."""

    model_config = ConfigDict(strict=True, frozen=True)

    n: RunCount = 6
    k: RunCount = 2
    budget_calls: Annotated[int, Field(ge=1)] = 20
    temp: Temperature = 0.8
    context: Context | None = None
    reply: Annotated[ReplyForm, BeforeValidator(lambda value: value or "auto")] = "auto"
    checks: bool = True
    requestion: bool = True
    calibration: Calibration | None = None

    @model_validator(mode="after")
    def _require_reachable_k(self) -> Self:
        for name, limit in (("n", self.n), ("budget_calls", self.budget_calls)):
            if self.k > limit:
                raise ValueError(f"k={self.k} runs cannot agree within {name}={limit}: lower k or raise {name}")
        return self


def create_settings(solver_name: str, calibration: str | Path | None, **values: object) -> Settings:
    """Validate a solver's settings and read its calibration file, before any model is called."""
    thresholds = None if calibration is None else read_calibration(str(calibration))
    return validate_settings(Settings, solver_name, calibration=thresholds, **values)
