"""The cost of a call: the provider's bill, else tokens times a listed price, else unknown."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated

from inspect_ai.model import Model, ModelCost, ModelOutput, compute_model_cost, get_model_info
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from claimcut.solvers.client.usage import get_usage
from claimcut.solvers.setting_errors import SettingError, format_error_cause

PRICES_VARIABLE = "CLAIMCUT_PRICES"
"""Names a JSON file of prices. Unlike inspect's `--model-cost-config`, it takes models that inspect does not know."""
BILLED_COST_KEY = "openrouter_cost"

Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Price(BaseModel):
    """Dollars for a million tokens. Cached input costs as much as other input unless it has its own price."""

    model_config = ConfigDict(extra="forbid")

    input: Dollars
    output: Dollars
    input_cache_read: Dollars | None = None
    input_cache_write: Dollars | None = None

    def to_model_cost(self) -> ModelCost:
        cached = {"input_cache_read": self.input, "input_cache_write": self.input}
        return ModelCost(**cached | self.model_dump(exclude_none=True))


def compute_cost(model: Model | str, output: ModelOutput | None) -> float | None:
    """Return the cost in dollars, or None if it is unknown. `output` is None for a refused request."""
    if output and BILLED_COST_KEY in (output.metadata or {}):
        return float((output.metadata or {})[BILLED_COST_KEY])
    usage = get_usage(output)
    if usage is None:
        return None
    # The current price takes precedence: a cached output's cost may have been computed from another price, or none.
    if price := get_price(model):
        return compute_model_cost(price, usage)
    is_unbilled = str(model).startswith("openrouter/") and not usage.input_tokens + usage.output_tokens
    return 0.0 if is_unbilled else usage.total_cost


def get_price(model: Model | str) -> ModelCost | None:
    if price := get_listed_price(str(model)):
        return price
    info = get_model_info(model)  # For an unknown name, inspect creates the model, which may download it.
    return info.cost if info else None


def get_listed_price(name: str) -> ModelCost | None:
    """Return the price of model `name` in the user's price file, if any."""
    path = os.environ.get(PRICES_VARIABLE)
    price = _read_prices(Path(path)).get(name) if path else None
    return price.to_model_cost() if price else None


@cache
def _read_prices(path: Path) -> dict[str, Price]:
    try:
        return TypeAdapter(dict[str, Price]).validate_json(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        cause = format_error_cause(error)
        example = '{"ollama/qwen3:8b": {"input": 0.04, "output": 0.14}}'
        raise SettingError(f"{PRICES_VARIABLE}={path}: {cause}. It must name a JSON file such as {example}.") from None
