"""Sentence boundaries in prose and Markdown.

An ambiguous period is not a boundary: joining two sentences only understates an argument's width, whereas splitting
one would count it as two independent sources.
"""

import re
from collections.abc import Iterator

from .blocks import GERMAN_MONTHS, SENTENCE_STARTERS, get_next_word, split_blocks
from .tokenization import UNSPACED, create_word_set

_CLOSING_MARKS = "\"'”’“‘»«)]*_"
# The pattern starts with one character class, which lets the regex engine skip quickly to each candidate.
_TERMINATOR = re.compile(
    r"[.!?…।؟。！？](?:"
    r"(?<=[a-z]{6}\.)(?=\s[A-Z])(?P<certain>)"  # no abbreviation ends in six lowercase letters
    rf"|(?:(?<=[。！？])|(?<=[{UNSPACED}][!?]))[。！？!?]*+[”’」』）]*+(?P<unspaced>)"
    rf"|(?<![.!?…।؟]{{2}})[.!?…।؟]*+[{re.escape(_CLOSING_MARKS)}]*+(?:\[\d+\])*+(?=\s))"
)
_LIST_NUMBER = re.compile(r"[ \t#>]{0,16}\d{1,3}(?:\.\d{1,3}){0,4}\.")
_LAST_WORD_REVERSED = re.compile(r"[\w.]*")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_SPACED_ABBREVIATION = re.compile(r"(?<!\w)(?:[dizuso]\.\s?[a-zA-ZÄ]|[nv]\.\s?Chr)\.")  # z. B., d. h., n. Chr.
_GERMAN_ORDINAL = re.compile(
    r"\b(?:[AaIi]m|[Vv]om|[Zz]u[mr]|[Bb]eim|ins|bis|und|[Dd](?:e[mnrs]|ie|as)|(?:[Ss]ein|[Ii]hr)(?:e[mnrs]?)?)\s"
    r"\d{1,3}\Z"
)
_CONTEXT_LENGTH = 12

_ABBREVIATIONS = create_word_set(
    "Mr Mrs Ms Mme Dr Prof Rev Fr Hon Gen Col Lt Maj Capt Cpt Sgt Adm Brig Cmdr Gov Sen Rep Pres Mt Ft Messrs Wm "
    "v vs cf e.g i.e viz lit bzw vgl Vgl ggf evtl inkl exkl zzgl sog geb gest bspw ehem engl dt Hr Hrsg Dipl Ing"
)
_ABBREVIATIONS_BEFORE_NUMBER = create_word_set(
    "no nos vol op fig eq p pp ch sec art c ca b d r fl est approx pop jan feb mar apr jun jul aug sep sept oct nov "
    "dec nr abs abb bd kap tab tel okt dez rd"
)
_AMBIGUOUS_ABBREVIATIONS = create_word_set(
    "St Ste Jr Sr Inc Ltd Co Corp Bros Dept Univ Ave Blvd Rd Esq etc al usw Mio Mrd Tsd Str Jh Chr"
)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) offsets of each sentence, without surrounding whitespace, in linear time.

    A table row or a line of a code block is one sentence. A heading or a list item starts a new one. Hard-wrapped
    lines are joined.

    >>> sentence_spans("Dr. J. Lind won. She left.")
    [(0, 16), (17, 26)]
    """
    spans = []
    for start, block_end, is_prose in split_blocks(text):
        for end in (*_find_boundaries(text, start, block_end), block_end) if is_prose else (block_end,):
            if sentence := text[start:end].lstrip():
                start = end - len(sentence)
                spans.append((start, start + len(sentence.rstrip())))
            start = end
    return spans


def _find_boundaries(text: str, start: int, end: int) -> Iterator[int]:
    """Yield the offset after each sentence terminator in the prose block `text[start:end]`."""
    if list_number := _LIST_NUMBER.match(text, start, end):
        start = list_number.end()
    for terminator in _TERMINATOR.finditer(text, start, end):
        if terminator.lastgroup or _is_sentence_end(text, terminator):
            yield terminator.end()


def _is_sentence_end(text: str, terminator: re.Match[str]) -> bool:
    start, end = terminator.span()
    next_word = get_next_word(text, end)
    if next_word[:1].islower() and next_word[1:2] == next_word[1:2].lower():  # "iPhone" can start a sentence
        return False
    if terminator[0].rstrip(_CLOSING_MARKS) != ".":
        return not text[end : end + 2].endswith(("(", ")"))
    context = text[max(0, start - _CONTEXT_LENGTH) : start]
    match = _LAST_WORD_REVERSED.match(context[::-1])
    word = match[0][::-1] if match else ""
    if word in _ABBREVIATIONS or (next_word[:1].isdigit() and word.lower() in _ABBREVIATIONS_BEFORE_NUMBER):
        return False
    if next_word in SENTENCE_STARTERS:
        return True
    if word.isdigit():
        is_ordinal = next_word.rstrip(".") in GERMAN_MONTHS or next_word.startswith(("Jahrhundert", "Jh."))
        return len(word) > 3 or not (is_ordinal or _GERMAN_ORDINAL.search(context))
    if len(word) == 1 and word.islower():  # a unit, as in "2 m.", unless it is part of an abbreviation
        abbreviations = _SPACED_ABBREVIATION.finditer(text, max(0, start - 4), end + 5)
        return not any(abbreviation.start() < start < abbreviation.end() for abbreviation in abbreviations)
    return not (word in _AMBIGUOUS_ABBREVIATIONS or (_INITIALS.fullmatch(word) and word.lower() != word.upper()))
