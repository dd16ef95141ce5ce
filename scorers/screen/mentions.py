"""Whole-word matching of answers in a reply, with number normalization and negation scope."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from claimcut.graph_server.tokenization import NEGATION, WORD, tokenize_words

WordRange = range
"""Indices into `TokenizedText.words`."""

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"n['’]t\b|(?<=\bcan)not\b", " not"),
        (r"−", "-"),
        (r"\b(?:doc(?:ument)?|passage|source)s? #?\d+\b(?: (?:and|&) \d\b)?|\[\d\]", "document"),
        (r"(?m)^ *\d[.)] (?=\S)", ""),
        (r"\b(the|no|this|that|which|only) one\b|\bone(?= of\b)", r"\1 single"),
        (r"\b(?:rather than|instead of|as opposed to|unlike)\b", "not"),
        (r"\bnot (?:only|just)\b|\b(?:no|without(?: a| any)?) (?:doubt|question)\b|\b(?:no|none) other\b", ""),
    )
]
_SPOKEN_YEAR = re.compile(r"\b(1[1-9]|20) ([1-9]\d)\b(?![.,]\d)")
_SCALED = re.compile(r"\b(\d+(?:\.\d+)?) (1000|1000000|1000000000)\b")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[, ]\d{3})+(?!\d)")
_DAY = re.compile(rf"(?:({_MONTH} \d\d?)(?:st|nd|rd|th)|(\d\d?)(?:st|nd|rd|th)(?= (?:of )?{_MONTH}))\b")
_TOKEN = re.compile(
    rf"(?:(?<![\w)])-)?\d+(?:\.\d+)*(?:(?:st|nd|rd|th)\b)?|(?:{WORD.pattern})[+#]*"
    r"|(?<!\b[a-z])\.|[,;:!?()\n—–]| - "
)
_PLURAL = re.compile(r"(?<=[a-z]{3})(?:(?:(?<=[xo])|(?<=ch|sh|ss))es|(?<!s)s)$")
_CONJUNCTIONS = frozenset("and as because but however since so than though although until whereas while yet".split())
_DENIAL = re.compile(
    r"(?:\w+ ){0,2}(?:(?:is|was|are|were|do|doe|did|has|had|can) (?:not|never|no longer)"
    r"|is (?:wrong|incorrect|false))\b"
)


class TokenizedText:
    """Normalized words, each marked as affirmed or in the scope of a negation.

    >>> reply = TokenizedText("Not Paris but Lyon, with forty-five bridges.")
    >>> [bool(reply.find_affirmed([answer])) for answer in ("Paris", "Lyon", "45", "5")]
    [False, True, True, False]
    """

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self._negated: list[bool] = []
        self._clauses: list[int] = []
        negated, clause = False, 0
        for token in _tokenize(text):
            is_word = token[-1].isalnum() or token[0].isalnum()
            if not is_word or token in _CONJUNCTIONS:
                negated, clause = False, clause + 1
            if is_word:
                self.words.append(_normalize_token(token))
                self._negated.append(negated)
                self._clauses.append(clause)
                negated |= bool(NEGATION.fullmatch(token))

    def find_affirmed(self, answers: Iterable[str]) -> list[WordRange]:
        """Return each occurrence of one of `answers` that is not negated."""
        word_ranges = []
        for answer_words in filter(None, map(normalize_answer_words, answers)):
            for start, word in enumerate(self.words):
                end = start + len(answer_words)
                if (
                    word == answer_words[0]
                    and self.words[start:end] == answer_words
                    and not self._is_denied(start, end)
                ):
                    word_ranges.append(range(start, end))
        return word_ranges

    def get_affirmed_words(self) -> set[str]:
        return {word for word, negated in zip(self.words, self._negated, strict=True) if not negated}

    def _is_denied(self, start: int, end: int) -> bool:
        after = zip(self.words[end : end + 5], self._clauses[end : end + 5], strict=True)
        rest_of_clause = " ".join(word for word, clause in after if clause == self._clauses[end - 1])
        return self._negated[start] or bool(_DENIAL.match(rest_of_clause))


def normalize_answer_words(answer: str) -> list[str]:
    """Return the normalized words of `answer` without a leading article."""
    words = TokenizedText(answer).words
    return words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words


def _tokenize(text: str) -> list[str]:
    from text_to_num import alpha2digit

    text = unicodedata.normalize("NFKC", text).casefold()
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _THOUSANDS.sub(lambda match: re.sub("[, ]", "", match[0]), text)
    if (in_digits := alpha2digit(text, "en", threshold=0)) != text:
        text = _SCALED.sub(lambda match: f"{Decimal(match[1]) * int(match[2]):f}", _SPOKEN_YEAR.sub(r"\1\2", in_digits))
    return _TOKEN.findall(_DAY.sub(r"\1\2", text))


def _normalize_token(token: str) -> str:
    if token[-1].isdecimal():
        return re.sub(r"^(-?\d+)\.0+$", r"\1", token)  # pandas saves 1994 as 1994.0, but version 3.10 is not 3.1
    if token.isalpha():
        token = "".join(tokenize_words(token)) or token
    return _PLURAL.sub("", re.sub(r"(?<=[a-z]{2})ies$", "y", token))
