"""Digests that identify a value in a published record without revealing it."""

import json
import re
from hashlib import sha256
from typing import Any

SHORT_IDENTIFIER = re.compile(r"[\w.+-]{1,32}")


def compute_digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def redact_text(text: str) -> str:
    """Return a short identifier unchanged, and a digest of any other text, which could be a prompt, path or URL."""
    return text if SHORT_IDENTIFIER.fullmatch(text) else f"#{compute_digest(text)}"
