"""Normalization of claims that preserves word order, signs, units and negation."""

import re
from functools import lru_cache

from .tokenization import is_number, tokenize_claim

_CONNECTIVE = re.compile(
    r"\A(?:(?:therefore|thus(?! far)|hence|consequently),?|it follows that|(?:so|according to the (?:document|text)),)"
    r"\s+(?=\w)",
    re.IGNORECASE,
)
_MAX_SYMBOL_LENGTH = 4


@lru_cache(maxsize=256)  # ingestion calls it several times per claim
def normalize_claim(text: str) -> str:
    """Return the normalized tokens joined by spaces. Claims with equal results are merged.

    >>> normalize_claim("Therefore, the link isn't 1,000 MB.")
    'the link is not 1000 MB'
    """
    words = tokenize_claim(_CONNECTIVE.sub("", text.strip()))
    is_all_caps = len(words) > 3 and text.isupper() and text.isascii()
    tokens, after_number = [], False
    for index, word in enumerate(words):
        # Case distinguishes mW from MW, CO from Co and "vitamin A" from "vitamin a".
        symbol = len(word) <= _MAX_SYMBOL_LENGTH and (after_number or (not is_all_caps and _is_symbol(word, index)))
        tokens.append(word if symbol else word.lower())
        after_number = is_number(word) or (after_number and word in "°/")
    return " ".join(tokens)


def _is_symbol(word: str, index: int) -> bool:
    return (index > 0 or word != "A") if len(word) == 1 else not word[1:].islower() and word != "NOT"
