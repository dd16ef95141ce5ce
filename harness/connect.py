"""Creation of the model that a command names."""

import re
from typing import Any

from inspect_ai.model import Model, get_model

from claimcut.errors import InputError
from claimcut.solvers.client.prices import get_price

_RICH_MARKUP = re.compile(r"\[/?(?:bold|blue)\]|^ERROR: ")


def connect_model(name: str, **options: Any) -> Model:
    """Return `get_model(name, **options)`. Raise `InputError` for a missing key or package, or invalid prices."""
    try:
        model = get_model(name, **options)
    except InputError:
        raise
    except Exception as error:  # Providers raise many types for invalid names and options.
        cause = _RICH_MARKUP.sub("", str(error)).replace("\n\n", ". ", 1)
        raise InputError(f"--model {name} cannot be used: {cause}") from error
    get_price(model)
    return model


def get_base_url_variable(name: str) -> str:
    """Return the environment variable from which the provider of model `name` reads its base URL."""
    provider, _, rest = name.partition("/")
    service = rest.partition("/")[0] if provider == "openai-api" else provider
    return f"{service.upper().replace('-', '_')}_BASE_URL"
