"""The models of a call to the library, outside an evaluation."""

import asyncio
import copy
import os
from functools import lru_cache
from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import GenerateConfig, Model

from claimcut.connect import connect_model
from claimcut.errors import InputError
from claimcut.local import DEFAULT_MODEL

MODEL_KEYWORDS = {"model_base_url", "model_args", "model_roles", *GenerateConfig.model_fields}


def select_model(model: str | Model | None) -> str | Model:
    """Return `model`, else `INSPECT_EVAL_MODEL`, which a .env file may set, else the embedded default."""
    load_dotenv(find_dotenv(usecwd=True))
    model = model or os.environ.get("INSPECT_EVAL_MODEL") or DEFAULT_MODEL
    if isinstance(model, str) and "," in model:
        raise InputError(f"model={model!r} names several models. Choose one with --model.")
    return model


def connect_models(
    model: str | Model,
    model_base_url: str | None = None,
    model_args: dict[str, Any] | None = None,
    model_roles: dict[str, str | Model] | None = None,
    **config: Any,
) -> tuple[Model, dict[str, Model]]:
    """Return the main model with the generation settings `config`, and the model of each role."""
    if isinstance(model, str):
        model = _connect_model(model, base_url=model_base_url, **model_args or {})
    model = copy.copy(model)
    model.config = model.config.merge(GenerateConfig(**config))
    roles = (model_roles or {}).items()
    return model, {role: _connect_model(one) if isinstance(one, str) else one for role, one in roles}


def _connect_model(name: str, **options: Any) -> Model:
    """Return one model for each event loop, because HTTP connections belong to the loop that opened them."""
    models, key = _get_model_cache(asyncio.get_running_loop()), repr((name, options))
    if key not in models:
        models[key] = connect_model(name, memoize=False, **options)
    return models[key]


@lru_cache(maxsize=4)
def _get_model_cache(loop: asyncio.AbstractEventLoop) -> dict[str, Model]:
    return {}
