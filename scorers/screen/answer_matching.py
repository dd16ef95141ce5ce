"""Matching of a reply against competing answers: names, sentences, yes and no, or lettered choices."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from claimcut.graph_server.tokenization import FUNCTION_WORDS, NEGATION, STEM_LENGTH
from claimcut.scorers.screen.mentions import TokenizedText, WordRange, normalize_answer_words

MAX_EXACT_MATCH_WORDS = 3
"""An answer with at most this many content words must match in full. A longer one must match by half."""

_VERDICT = re.compile(r"\W*(?:(?:the )?answer(?: is)?\W+)?(?:(yes|true)|no|false)(?:\W*$|\s*[,;:.!(*–—]| - )", re.I)
_LETTER = re.compile(
    r"(?:^[^\w\n]*|(?i:answer|option|choice)(?: is)?[\s:*(\"]*)([A-Z])(?:\W*$|[.):*,](?!\w)|(?<![AI]) )|\(([A-Z])\)",
    re.M,
)
_PERSON = re.compile(r"(?:[A-ZÀ-Þ][\w.'’-]* ){1,2}(?:[a-z]{2,3} )?([A-ZÀ-Þ][a-zß-ÿ][\w'’-]+)")
_STOP_WORDS = FUNCTION_WORDS | {"doe", "thi"}  # "does" and "this" after plural stripping


def match_answers(reply: str, question: str, answers: Sequence[Sequence[str]]) -> list[bool]:
    """Return whether `reply` gives each of `answers`. Each answer is a list of spellings.

    >>> match_answers("It was Armstrong, not Collins.", "Who was first?", [["Michael Collins"], ["Neil Armstrong"]])
    [False, True]
    """
    tokenized = TokenizedText(reply)
    verdicts = [_read_verdict(spellings[0]) if spellings else None for spellings in answers]
    if any(verdicts) and all(verdict or not spellings for verdict, spellings in zip(verdicts, answers, strict=True)):
        reply_verdict = _read_verdict(reply) or _infer_verdict(tokenized, question)
        return [verdict is not None and verdict == reply_verdict for verdict in verdicts]

    matches = [tokenized.find_affirmed([*answer, *_list_surnames(question, answer, answers)]) for answer in answers]
    all_ranges = [word_range for ranges in matches for word_range in ranges]
    return [
        any(not _is_inside_longer_match(word_range, all_ranges) for word_range in ranges)
        or _is_paraphrased(tokenized, question, spellings, answers)
        for ranges, spellings in zip(matches, answers, strict=True)
    ]


def match_choices(reply: str, question: str, choices: Sequence[str]) -> set[str]:
    """Return the choices that `reply` gives by letter, else those that it gives in words."""
    by_letter = dict(zip(ascii_uppercase, choices, strict=False))
    if letters := {first or second for first, second in _LETTER.findall(reply)} & by_letter.keys():
        return {by_letter[letter] for letter in letters}
    given = match_answers(reply, question, [[choice] for choice in choices])
    return {choice for choice, is_given in zip(choices, given, strict=True) if is_given}


def _read_verdict(text: str) -> str | None:
    verdict = _VERDICT.match(text)
    return verdict and ("yes" if verdict[1] else "no")


def _infer_verdict(tokenized: TokenizedText, question: str) -> str | None:
    """A reply may restate a yes-or-no question, with or without a negation."""
    question_stems = _stem_words(TokenizedText(question).words)
    if 2 * len(question_stems & _stem_words(tokenized.words)) < len(question_stems):
        return None
    return "no" if NEGATION.search(" ".join(tokenized.words)) else "yes"


def _list_surnames(question: str, spellings: Sequence[str], answers: Sequence[Sequence[str]]) -> list[str]:
    if not re.search(r"\bwho[m]?\b", question, re.I):
        return []
    other_words = _collect_other_words(question, spellings, answers)
    people = filter(None, map(_PERSON.fullmatch, spellings))
    return [person[1] for person in people if other_words.isdisjoint(normalize_answer_words(person[1]))]


def _is_inside_longer_match(match: WordRange, others: list[WordRange]) -> bool:
    """If one answer is York and another New York, the reply "New York" gives only the second."""
    return any(len(other) > len(match) and match[0] in other and match[-1] in other for other in others)


def _is_paraphrased(
    reply: TokenizedText, question: str, spellings: Sequence[str], answers: Sequence[Sequence[str]]
) -> bool:
    """Only words that occur in neither the question nor another answer are evidence."""
    reply_stems = _stem_words(reply.get_affirmed_words())
    other_stems = _stem_words(_collect_other_words(question, spellings, answers))
    for spelling in spellings:
        stems = _stem_words(normalize_answer_words(spelling))
        distinctive, numbers = stems - other_stems, {stem for stem in stems if stem[-1].isdecimal()}
        if len(stems) > MAX_EXACT_MATCH_WORDS:
            is_match = 2 * len(distinctive & reply_stems) >= len(distinctive) and (not numbers or numbers & reply_stems)
        else:
            is_match = len(stems) > 1 and bool(numbers) and stems <= reply_stems  # A date in another order
        if distinctive and is_match:
            return True
    return False


def _collect_other_words(question: str, spellings: Sequence[str], answers: Sequence[Sequence[str]]) -> set[str]:
    texts = [question, *(answer for other in answers if other is not spellings for answer in other)]
    return {word for text in texts for word in TokenizedText(text).words}


def _stem_words(words: Sequence[str] | set[str]) -> set[str]:
    return {word if word[-1].isdecimal() else word[:STEM_LENGTH] for word in words if word not in _STOP_WORDS}
