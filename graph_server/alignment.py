"""Finds the source span of a quote that a model did not copy exactly."""

import re
import unicodedata
from itertools import pairwise

from .documents import find_quote
from .sentences import sentence_spans
from .tokenization import UNSPACED, has_negation, is_number

_IGNORED_PUNCTUATION = r"""\s.,;:!?'"`*_()\[\]|\\‘’‚“”„«»‹›\-‐‑–—…•。，、；：！？（）「」『』《》"""
_TOKEN = re.compile(
    r"(?:(?<![\w)])[-−–](?=[$€£]?\.?\d)[$€£]?)?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*+"  # with its sign
    rf"|[^\W\d_{UNSPACED}](?:[^\W_{UNSPACED}]|[\u0300-\u036f])*+(?:['’]t\b|[+#]+(?!\w))?"  # can't, C++
    rf"|!=|[^{_IGNORED_PUNCTUATION}]"
)
_LINK_TARGET = r"\]\((?:[^()\n]|\([^()\n]*+\)){0,500}+\)|\]\[[^\[\]\n]{0,100}+\]"
_MARKUP = re.compile(
    rf"{_LINK_TARGET}|</?(?:a|b|i|u|em|strong|code|span|br|kbd|mark)\b[^<>\n]{{0,500}}+>"
    r"|^[ \t]*+(?:#{1,6} |> ?(?![\d=]))",
    re.MULTILINE,
)
_PARENTHETICAL = re.compile(r"(?<=\s)\([^()]{1,200}+\)|（[^（）]{1,200}+）|\[\^?\d{1,3}\]")  # or a footnote
_ELLIPSIS = re.compile(r"\.\s?\.\s?\.|…")
_CLOSING_MARKUP = re.compile(rf"(?:{_LINK_TARGET}|[*_`])*+")
_CLOSING_PUNCTUATION = re.compile(r"""[*_`)"'”’.!?。！？）」]*+""")
_CASED_UNIT = re.compile(r"[mMpP][A-Z][a-z]?|[kKMGT][bB]")
_MAX_OMITTED_LENGTH = 2_000  # characters that one ellipsis may replace
_MAX_CANDIDATES = 20


def align_quote(text: str, quote: str) -> tuple[int, int] | None:
    """Return the (start, end) offsets in `text` of the passage that `quote` cites, or None.

    Every word, number and symbol of `quote` must occur in `text`, whole and in order. Case, whitespace, punctuation and
    Markdown may differ. An ellipsis or a dropped parenthetical may omit text, which the span then includes, but not a
    negation from a quoted sentence.

    >>> text = "The timeout is **30 seconds**, see [limits](limits.md)."
    >>> align_quote(text, "the timeout is 30 seconds"), align_quote(text, "The timeout is 3")
    ((0, 29), None)
    """
    span = find_quote(text, quote)
    if span and not any(_is_inside_token(text, offset) for offset in span):
        return span
    masked_text, masked_quote = _mask(_MARKUP, text), _mask(_MARKUP, quote)
    span = _match_segments(text, masked_text, masked_quote)
    if span is None and _PARENTHETICAL.search(masked_text):
        span = _match_segments(text, _mask(_PARENTHETICAL, masked_text), _mask(_PARENTHETICAL, masked_quote))
    if span is None or not _contains_tokens(masked_text[span[0] : span[1]], masked_quote):
        return None
    return _extend_span(text, *span, include_punctuation=not masked_quote.rstrip("*_` \n")[-1].isalnum())


def _match_segments(text: str, masked_text: str, quote: str) -> tuple[int, int] | None:
    """Return the first span of `masked_text` that has the segments between the ellipses of `quote`, in order."""
    segments = [_join_tokens(tokens) for part in _ELLIPSIS.split(quote) if (tokens := _TOKEN.findall(part))]
    if not any(map(str.isalnum, "".join(segments))):
        return None
    joined, offset, tokens_with_offsets = _join_tokens(_TOKEN.findall(masked_text)), 0, None
    for _ in range(_MAX_CANDIDATES):
        if not (starts := _find_in_order(joined, segments, offset)):
            return None
        tokens_with_offsets = tokens_with_offsets or list(_TOKEN.finditer(masked_text))
        matched, index = [], 0
        for (previous, start), segment in zip(pairwise([0, *starts]), segments, strict=True):
            index += joined.count("\n", previous, start)
            matched += tokens_with_offsets[index : index + segment.count("\n") - 1]
        if all(_can_omit(text, left.end(), right.start()) for left, right in pairwise(matched)):
            return matched[0].start(), matched[-1].end()
        offset = starts[0] + 1
    return None


def _find_in_order(joined: str, segments: list[str], offset: int) -> list[int]:
    """Return the offsets of the first occurrence of `segments` from `offset`, as close together as possible, or []."""
    for segment in segments:
        if (offset := joined.find(segment, offset)) < 0:
            return []
        offset += len(segment) - 1  # adjacent segments share a separator
    # str.rfind is quadratic on repetitive text, but str.find on the reversed text is not.
    starts, reversed_text, reversed_offset = [], joined[offset::-1], 0
    for segment in reversed(segments):
        reversed_offset = reversed_text.find(segment[::-1], reversed_offset) + len(segment) - 1
        starts.append(offset - reversed_offset)
    return starts[::-1]


def _can_omit(text: str, start: int, end: int) -> bool:
    """Return whether a quote may skip `text[start:end]`: only sentences that it skips entirely may have a negation."""
    omitted = text[start:end]
    if omitted.isspace() or not omitted:
        return True
    if len(omitted) > _MAX_OMITTED_LENGTH:
        return False
    if not has_negation(_mask(_MARKUP, omitted)):
        return True
    window_start = max(0, start - _MAX_OMITTED_LENGTH)
    context_start = max(window_start, text.rfind("\n", window_start, start) + 1)  # a table row is known by its start
    for sentence_start, sentence_end in sentence_spans(text[context_start : end + 20]):
        first, last = sentence_start + context_start, sentence_end + context_start
        if (first < start or last > end) and has_negation(text[max(first, start) : min(last, end)]):
            return False
    return True


def _contains_tokens(source: str, quote: str) -> bool:
    """Return whether the tokens of `quote` are a subsequence of those of `source`, with no unit changed by its case."""
    source_tokens, quote_tokens = _TOKEN.findall(source), _TOKEN.findall(_ELLIPSIS.sub(" ", quote))
    remaining = iter(_join_tokens(source_tokens).split())
    if not all(token in remaining for token in _join_tokens(quote_tokens).split()):
        return False
    source_units, quote_units = _find_cased_units(source_tokens), _find_cased_units(quote_tokens)
    return {unit.lower() for unit in quote_units - source_units}.isdisjoint(unit.lower() for unit in source_units)


def _find_cased_units(tokens: list[str]) -> set[str]:
    """Return each number with its unit, where the unit's case carries meaning, as in 5 mW and 5 MW."""
    return {f"{a} {b}" for a, b in pairwise(tokens) if is_number(a) and _CASED_UNIT.fullmatch(b)}


def _extend_span(text: str, start: int, end: int, include_punctuation: bool) -> tuple[int, int]:
    """Extend the span over adjacent Markdown delimiters, so that it is balanced."""
    while start and text[start - 1] in "*_`[":
        start -= 1
    for pattern in (_CLOSING_MARKUP, _CLOSING_PUNCTUATION) if include_punctuation else (_CLOSING_MARKUP,):
        if match := pattern.match(text, end):
            end = match.end()
    return start, end


def _is_inside_token(text: str, offset: int) -> bool:
    return any(token.start() < offset < token.end() for token in _TOKEN.finditer(text, max(0, offset - 8), offset + 8))


def _mask(pattern: re.Pattern[str], text: str) -> str:
    """Replace each match with as many spaces, which preserves offsets."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _join_tokens(tokens: list[str]) -> str:
    """Return the normalized tokens with a newline around each, so that a substring search matches whole tokens."""
    joined = unicodedata.normalize("NFKC", "\n".join(["", *tokens, ""])).lower()
    return joined.replace("’", "'").replace("−", "-").replace("–", "-")
