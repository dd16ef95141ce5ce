"""Token counts estimated without a tokenizer."""

import math
from collections.abc import Iterable

BYTES_PER_TOKEN = 3.5
"""UTF-8 bytes, so that scripts with multi-byte characters are not underestimated."""


def estimate_tokens(texts: Iterable[str]) -> int:
    """Return the approximate total token count of `texts`."""
    return math.ceil(sum(len(text.encode(errors="replace")) for text in texts) / BYTES_PER_TOKEN)
