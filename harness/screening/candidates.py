"""The models to screen, as a user lists them."""

from dataclasses import dataclass
from importlib.resources import files

from inspect_ai.model import ModelCost
from pydantic import ValidationError

from claimcut.data import Row, read_rows
from claimcut.solvers.client.prices import Price, get_listed_price

FIELDS = {
    "id": ("model", "model_id", "name"),
    "input": ("input_price", "price_in", "prompt_price"),
    "output": ("output_price", "price_out", "completion_price"),
    "price": (),
    "base_url": ("endpoint", "url", "model_base_url"),
}


@dataclass(frozen=True)
class Candidate:
    id: str
    price: ModelCost | None = None
    base_url: str | None = None


def load_candidates(path: str | None = None) -> list[Candidate]:
    """Read the models in the file `path`, or the bundled list of embedded models."""
    candidates: dict[str, Candidate] = {}
    for row in read_rows(path or str(files("claimcut.datasets") / "models.json"), FIELDS, bare="id"):
        if "/" not in (name := row.text("id")):
            raise row.error("id", f"{name!r:.60} names no provider. Write it as in 'openrouter/qwen/qwen3-8b'.")
        if name in candidates:
            raise row.error("id", f"{name!r} is listed twice. Remove one.")
        candidates[name] = Candidate(name, _read_price(row) or get_listed_price(name), row.optional("base_url"))
    return list(candidates.values())


def _read_price(row: Row) -> ModelCost | None:
    """Read `input` and `output`, or one `price` that is a number for both or an object with the two."""
    prices = {side: row.text(side) for side in ("input", "output") if row.has(side)}
    if row.has("price"):
        both = row.nested("price")
        prices = (both if isinstance(both, dict) else {"input": both, "output": both}) | prices
    try:
        return Price.model_validate(prices).to_model_cost() if prices else None
    except ValidationError as error:
        detail = error.errors()[0]
        remedy = "Give 'input' and 'output' in dollars for a million tokens, such as 0.30."
        raise row.error(str(detail["loc"][0]), f"{detail['msg'].lower()}. {remedy}") from None
