"""Equivalence and mutual exclusion of short answers."""

import re
import unicodedata
from functools import lru_cache

from text_to_num import alpha2digit

from .normalization import normalize_claim
from .quantities import normalize_quantities, parse_quantity
from .tokenization import (
    FUNCTION_WORDS,
    NEGATION_WORDS,
    UNSPACED,
    create_word_set,
    has_negation,
    is_number,
    tokenize_claim,
    tokenize_words,
)

_PUNCTUATION = frozenset(".,;:!?'()[]_`、。「」『』《》")
_PREFIXED_UNIT = re.compile(r"[mMpP][A-Za-z]{1,2}|[kKGT][bB]")  # mW or MW, Gb or GB
_DIGIT = re.compile(r"\d")
_SMALL_NUMBERS = {"zero": "0", "one": "1"}  # not converted elsewhere in a text, where "one" is often a pronoun
_ARTICLES = create_word_set("the a an")
_CONJUNCTIONS = create_word_set("and or und oder")
_LIST_SEPARATOR = re.compile(r"[,;] (?:and )?| and ")
_UNSPACED_WORD = re.compile(f"[{UNSPACED}]{{2,}}")
_CHINESE_LIST_MARKS = frozenset("和与及或、，")
_CHINESE_NUMERALS = frozenset("零一二两三四五六七八九十百千万亿")
_CHINESE_NAME_PREFIXES = frozenset("东南西北新副前")  # as in North Korea, New York, vice president
_CHINESE_DIVISIONS = tuple("省市县区州镇")
_MEANING_MODIFIERS = NEGATION_WORDS | create_word_set(
    "non hundred thousand million billion trillion bc bce new north south east west + # -"
)


@lru_cache(maxsize=256)
def answer_key(text: str) -> str:
    """Return a voting key: equal for two spellings of an answer, and different if the meaning may differ.

    An amount in dollars has the key of its bare number. Every other currency or unit is part of the key.

    >>> answer_key("The Hague") == answer_key("hague"), answer_key("1.7 billion") == answer_key("17 billion")
    (True, False)
    >>> answer_key("$1,730.50"), answer_key("1,730.50 dollars"), answer_key("EUR 1.730,50")
    ('1730.5', '1730.5', '1730.5 €')
    """
    if parse_quantity(tokens := tokenize_answer(text)) is not None:
        return " ".join(tokens).removesuffix(" $")
    return " ".join(_tokenize_literally(text))


def tokenize_answer(text: str) -> list[str]:
    """Return the tokens of an answer, with number words as digits and quantities in canonical form."""
    if not _DIGIT.search(text):
        text = alpha2digit(text.encode(errors="replace").decode(), "en")
    tokens = _tokenize_literally(text)
    if tokens and tokens[0] in _SMALL_NUMBERS:
        tokens[0] = _SMALL_NUMBERS[tokens[0]]
    return normalize_quantities(tokens)


def normalize_question(text: str) -> str:
    return normalize_claim(text).rstrip(" ?")


def rival_answers(a: str, b: str) -> bool:
    """Return whether two answers to one question exclude each other. Added detail alone does not.

    >>> rival_answers("Oslo", "Bergen"), rival_answers("Oslo", "Oslo, Norway"), rival_answers("5", "5 million")
    (True, False, True)
    """
    tokens_a, tokens_b = tokenize_answer(a), tokenize_answer(b)
    value_a, value_b = parse_quantity(tokens_a), parse_quantity(tokens_b)
    if value_a is not None and value_b is not None and value_a != value_b:
        return True
    if _is_same_list(a, b) or _is_unspaced_extension(a, b):
        return False
    return _are_exclusive(tokens_a, tokens_b) and _are_exclusive(_tokenize_literally(a), _tokenize_literally(b))


def is_acronym(short: str, long: str) -> bool:
    """Return whether `short` consists of the initials of the capitalized words of `long`."""
    words = long.split()
    return len(words) > 1 and short.replace(".", "") == "".join(word[0] for word in words if word[0].isupper())


def is_list_part(part: str, whole: str) -> bool:
    """Return whether `whole` has all the words of `part`, an "and", and a further content word."""
    part_words, whole_words = set(tokenize_words(part)), set(tokenize_words(whole))
    return "and" in whole_words and part_words < whole_words and bool(whole_words - part_words - FUNCTION_WORDS)


def _tokenize_literally(text: str) -> list[str]:
    """Return the tokens without punctuation or a leading article, in lowercase except for prefixed units."""
    words = [word for word in tokenize_claim(text.strip().strip('*"“”')) if word not in _PUNCTUATION]
    if len(words) > 1 and words[0].lower() in _ARTICLES and words[1].isalnum() and not _is_label(text):
        del words[0]
    return [
        word if index and is_number(words[index - 1]) and _is_unit(word) else word.lower()
        for index, word in enumerate(words)
    ] or text.split()


def _are_exclusive(tokens_a: list[str], tokens_b: list[str]) -> bool:
    """Return false if the longer token list only adds detail to the shorter one."""
    short, long = sorted((_strip_accents(" ".join(tokens)).split() for tokens in (tokens_a, tokens_b)), key=len)
    if not short or (len(short) != len(long) and not any(map(is_number, long)) and "".join(short) == "".join(long)):
        return False
    remaining = iter(long)
    if not all(word in remaining for word in short) or _adds_list_item(set(short), long):
        return True
    # A modifier such as "north" counts only if it is adjacent: "York" agrees with "York, North Yorkshire".
    last = long.index(short[-1])
    context = long[: last + 1 + (is_number(short[-1]) or not long[-1].isalnum())]
    return bool(_MEANING_MODIFIERS.intersection(context).difference(short))


def _adds_list_item(short: set[str], long: list[str]) -> bool:
    """Return whether a conjunction in `long` joins a word of `short` to another word, as in "2 months and 15 days"."""
    words = [word for word in long if word not in _ARTICLES]
    triples = zip(words, words[1:], words[2:], strict=False)
    return any(word in _CONJUNCTIONS - short and (left in short) != (right in short) for left, word, right in triples)


def _is_same_list(a: str, b: str) -> bool:
    """Return whether `a` and `b` list the same items, in any order. One must have "and", so that "3, 4" is no list."""
    if " and " not in a and " and " not in b:
        return False
    items_a, items_b = ({answer_key(item) for item in _LIST_SEPARATOR.split(text)} for text in (a, b))
    return items_a == items_b


def _is_unspaced_extension(a: str, b: str) -> bool:
    """Return whether, in a script without spaces, one answer contains the other and only adds detail to it."""
    short, long = sorted(("".join(text.split()).strip("。") for text in (a, b)), key=len)
    if short not in long or not _UNSPACED_WORD.fullmatch(short):
        return False
    prefix, _, suffix = long.partition(short)
    if has_negation(prefix + suffix) or _CHINESE_LIST_MARKS.intersection(prefix + suffix):
        return False
    if prefix in _CHINESE_NAME_PREFIXES or _CHINESE_NUMERALS.intersection(prefix[-1:] + suffix[:1]):
        return False
    return len(suffix) <= 2 or suffix.startswith(_CHINESE_DIVISIONS)  # 印度尼西亚 (Indonesia) is not 印度 (India)


def _is_label(text: str) -> bool:
    """Return whether `text` starts with an A that is not an article, as in "A1" or "A. Lind"."""
    return re.match(r"\W*[Aa][\d.]", text) is not None


def _is_unit(word: str) -> bool:
    return _PREFIXED_UNIT.fullmatch(word) is not None and word.lower() not in ("pm", "men", "mph")


def _strip_accents(text: str) -> str:
    return re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
