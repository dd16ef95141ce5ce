"""Model profiles: the defaults that belong to a set of weights, whichever provider runs them."""

import os
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from inspect_ai.model import Model, get_model_info
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from claimcut.solvers.calibration import Calibration
from claimcut.solvers.setting_errors import SettingError, format_error_cause
from claimcut.solvers.settings import Context

PROFILES_VARIABLE = "CLAIMCUT_PROFILES"
MAX_SMALL_MODEL_BILLIONS = 4


class ModelProfile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    context_tokens: Annotated[int, Field(ge=100)] = 32_000
    """The retrieval budget: the most tokens of passages that one call shows."""
    default_context: Context = "full"
    """The context if all documents fit `context_tokens`. Otherwise it is `routes`."""
    reasoning_tokens: Annotated[int, Field(ge=0)] = 8192
    """Output tokens that a server allows for thinking, in addition to the reply."""
    supports_logprobs: bool = True
    """Whether to request log-probabilities. If a server refuses them, calls continue without."""
    writes_reasoning: bool = True
    """Whether `steps` runs have the `reasoning` field, and `reply=auto` samples them until one answer leads."""
    can_verify: bool = True
    """Whether the model acts as its own verifier when no `verifier` role is assigned."""
    calibration: Calibration = Calibration(verified_threshold=0.75, decline_threshold=0.1)


DEFAULT_PROFILE = ModelProfile()
SMALL_PROFILE = ModelProfile(
    context_tokens=750,
    default_context="routes",
    writes_reasoning=False,
    can_verify=False,
    calibration=Calibration(verified_threshold=0.78, decline_threshold=0.3),
)


def _create_small_profile(verified_threshold: float, decline_threshold: float) -> ModelProfile:
    calibration = Calibration(verified_threshold=verified_threshold, decline_threshold=decline_threshold)
    return SMALL_PROFILE.model_copy(update={"calibration": calibration})


KNOWN_PROFILES = {
    "SmolLM2": SMALL_PROFILE.model_copy(update={"reasoning_tokens": 0}),
    "SmolLM3": _create_small_profile(verified_threshold=0.75, decline_threshold=0.5),
    "granite-3.3-2b": _create_small_profile(verified_threshold=0.85, decline_threshold=0.5),
}
_PARAMETER_COUNT = re.compile(r"(?<![a-z\d.])(?:(\d+(?:\.\d+)?)b|(\d{3})m)(?![a-z\d])", re.I)


def get_profile(model: object) -> ModelProfile:
    """Return the profile of a model or model name: the user's entry, else the one that the weights' name implies."""
    path = os.environ.get(PROFILES_VARIABLE)
    user_profiles = _read_profiles(Path(path)) if path else {}
    return user_profiles.get(str(model)) or _match_profile(str(model))


def get_context_budget(model: Model) -> int:
    """Return the profile's `context_tokens`, limited to three quarters of the model's known context length."""
    info, budget = get_model_info(model), get_profile(model).context_tokens
    return min(budget, info.context_length * 3 // 4) if info and info.context_length else budget


@cache
def _match_profile(model_name: str) -> ModelProfile:
    weights_name = model_name.rpartition("/")[2]
    for known_name, profile in KNOWN_PROFILES.items():
        if _normalize_name(known_name) in _normalize_name(weights_name):
            return profile
    sizes = [
        float(billions or 0) + int(millions or 0) / 1000
        for billions, millions in _PARAMETER_COUNT.findall(weights_name)
    ]
    return SMALL_PROFILE if sizes and max(sizes) <= MAX_SMALL_MODEL_BILLIONS else DEFAULT_PROFILE


def _normalize_name(name: str) -> str:
    return re.sub(r"[^a-z\d]", "", name.lower())


@cache
def _read_profiles(path: Path) -> dict[str, ModelProfile]:
    try:
        entries = TypeAdapter(dict[str, dict[str, Any]]).validate_json(path.read_text("utf-8-sig"))
        return {name: _build_profile(name, fields) for name, fields in entries.items()}
    except (OSError, ValueError) as error:
        cause = format_error_cause(error)
        example = '{"openai-api/llamacpp/model": {"weights": "SmolLM3-3B"}}'
        raise SettingError(f"{PROFILES_VARIABLE}={path}: {cause}. Expected a JSON file such as {example}.") from None


def _build_profile(model_name: str, fields: dict[str, Any]) -> ModelProfile:
    weights_name = str(fields.pop("weights", model_name))
    base = _match_profile(weights_name)
    if weights_name != model_name and base is DEFAULT_PROFILE and not _PARAMETER_COUNT.search(weights_name):
        raise ValueError(f"weights={weights_name!r} has neither a known name nor a parameter count such as 8B")
    return ModelProfile.model_validate(base.model_dump() | fields)
