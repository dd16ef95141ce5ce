"""Finds the claims that a new claim contradicts, by lookup and not by comparing every pair.

The rules are for English. An uncertain pair is reported in `doubtful_pairs`, and creates no attack.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from . import limits
from .answers import normalize_question, rival_answers, tokenize_answer
from .limits import GraphInputError
from .model import IdPair, Statement
from .normalization import normalize_claim
from .tokenization import MONTHS, NEGATION_WORDS, create_word_set, is_number

# With one of these, a sentence and its altered copy can both be true, or may speak of different things.
_AMBIGUOUS_SUBJECTS = create_word_set("a an one he she it they his her its their this these those")
_HEDGE_WORDS = create_word_set(
    "some many several few most other another sometimes often also might could if unless when whenever or ?"
)
_MODAL_MAY = re.compile(r"\bmay (?![\d,])")
_CLAUSE_WORDS = create_word_set("who which that whose where because and but with")
_ANTONYMS = {"without": "with", "unable": "able"}
_AUXILIARIES = create_word_set("is are was were has have had do does did can will would shall should must")
_FALSE_THAT = re.compile(r"it is (?:false|not true|not the case) that ")
_IRREGULAR_PAST = dict(
    pair.split(":")
    for pair in create_word_set(
        "have:had do:did go:went make:made take:took give:gave win:won lose:lost write:wrote build:built "
        "buy:bought sell:sold pay:paid meet:met leave:left lead:led hold:held find:found see:saw say:said send:sent "
        "come:came become:became begin:began run:ran fall:fell rise:rose grow:grew know:knew get:got"
    )
)
_DATE = rf"(?:in|on)(?: (?:{MONTHS}|\d+|,))*"
_SINGLE_VALUED = re.compile(  # matches the words before the number
    r" (?:is|was|are|were|equals|weighs|weighed|measures|costs|totals|holds|has"
    r"|(?:melts|boils|freezes) at|ha[sd] an? \w+ of"
    rf"|was (?:born|founded|established) {_DATE}|(?<!people )(?<![^s]s )died {_DATE})(?: [$€£])?\Z"
)
_NON_VALUE_SUFFIXES = frozenset(("st", "nd", "rd", "th", "s", "+"))
_MAX_NUMBERS_PER_CLAIM = 8  # a claim with more is a table row


class ClaimFeatures(NamedTuple):
    """The index keys of a claim. Each flag is true if a conflict on that key is certain."""

    text: str
    negated_texts: list[tuple[str, bool]]
    values: list[tuple[IdPair, str, bool]]  # the words around a number, and the number
    question: str | None
    answer: str


def extract_features(statement: Statement) -> ClaimFeatures:
    text = normalize_claim(statement.text)
    words = text.split()
    is_definite = (
        _AMBIGUOUS_SUBJECTS.isdisjoint(words[:1]) and _HEDGE_WORDS.isdisjoint(words) and not _MODAL_MAY.search(text)
    )
    values = [
        (context, number, is_definite and is_single_valued)
        for context, number, is_single_valued in _extract_numbers(words)
    ]
    question = normalize_question(statement.question) if statement.question and statement.answer else None
    return ClaimFeatures(
        text, list(_generate_negated_texts(text, words, is_definite)), values, question, statement.answer or ""
    )


class ContradictionIndex:
    def __init__(self) -> None:
        self._claims_by_text: dict[str, dict[str, None]] = {}  # text -> claim ids
        self._claims_by_negated_text: dict[str, dict[str, bool]] = {}  # text -> claim id -> is_certain
        self._values: dict[IdPair, dict[IdPair, None]] = {}  # the words around a number -> (claim, number)
        self._answers: dict[str, dict[IdPair, str]] = {}  # question -> (claim, normalized answer) -> answer

    def find_conflicts(self, claim_id: str, features: ClaimFeatures) -> list[tuple[str, bool]]:
        """Return (claim id, is_certain) for each indexed claim that conflicts with `features`."""
        conflicts = list(self._claims_by_negated_text.get(features.text, {}).items())
        for negated_text, is_certain in features.negated_texts:
            conflicts += [(other, is_certain) for other in self._claims_by_text.get(negated_text, ())]
        for context, number, is_certain in features.values:
            values = self._values.get(context, {})
            _check_value_limit(values, (claim_id, number))
            conflicts += [(other, is_certain) for other, value in values if _are_different_numbers(value, number)]
        if features.question is not None:
            answers = self._answers.get(features.question, {})
            _check_value_limit(answers, (claim_id, _normalize_answer(features.answer)))
            conflicts += [
                (other, True) for (other, _), answer in answers.items() if rival_answers(answer, features.answer)
            ]
        return conflicts

    def add(self, claim_id: str, features: ClaimFeatures) -> None:
        self._claims_by_text.setdefault(features.text, {})[claim_id] = None
        for negated_text, is_certain in features.negated_texts:
            negating_claims = self._claims_by_negated_text.setdefault(negated_text, {})
            negating_claims[claim_id] = is_certain or negating_claims.get(claim_id, False)
        for context, number, is_certain in features.values:
            values = self._values.setdefault(context, {})
            if is_certain or not values:  # index only the first uncertain value, or the pair count is quadratic
                values[claim_id, number] = None
        if features.question is not None:
            answers = self._answers.setdefault(features.question, {})
            answers[claim_id, _normalize_answer(features.answer)] = features.answer


def _normalize_answer(answer: str) -> str:
    return " ".join(tokenize_answer(answer))


def _check_value_limit(values: Collection[IdPair], entry: IdPair) -> None:
    if len(values) >= limits.MAX_COMPETING_VALUES and entry not in values:
        raise GraphInputError(f"limit of {limits.MAX_COMPETING_VALUES} values per property or question reached")


def _generate_negated_texts(text: str, words: list[str], is_definite: bool) -> Iterator[tuple[str, bool]]:
    """Yield (text without its single negation, is_certain) for each possible form of that text."""
    if prefix := _FALSE_THAT.match(text):
        yield text[prefix.end() :], True
        return
    indexes = [index for index, word in enumerate(words) if word in NEGATION_WORDS]
    if len(indexes) != 1 or indexes[0] == 0:
        return
    before, negation, after = words[: indexes[0]], words[indexes[0]], words[indexes[0] + 1 :]
    if after and (after[0] in ("only", "just", ".") or (negation == "no" and is_number(after[0]))):
        return
    is_certain = is_definite and _CLAUSE_WORDS.isdisjoint(before)
    if negation in _ANTONYMS:
        yield " ".join([*before, _ANTONYMS[negation], *after]), False
        return
    is_certain &= negation == "never" or before[-1] in _AUXILIARIES
    for article in ([], ["a"], ["an"]) if negation == "no" else ([],):
        yield " ".join(before + article + after), is_certain
    if negation == "not" and after:
        for verb in _inflect_verb(before[-1], after[0]):
            yield " ".join([*before[:-1], verb, *after[1:]]), is_certain


def _inflect_verb(auxiliary: str, verb: str) -> list[str]:
    """Return the possible affirmative forms of "`auxiliary` not `verb`". A misspelled form matches no claim."""
    if auxiliary == "does":
        return ["has"] if verb == "have" else [f"{verb}s", f"{verb}es", f"{verb[:-1]}ies"]
    if auxiliary == "did":
        regular = [f"{verb.removesuffix('e')}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied"]
        return [_IRREGULAR_PAST[verb]] if verb in _IRREGULAR_PAST else regular
    return [verb] if auxiliary == "do" else []


def _extract_numbers(words: list[str]) -> Iterator[tuple[IdPair, str, bool]]:
    """Yield (surrounding words, number, is_single_valued) for each number in `words`."""
    indexes = [index for index, word in enumerate(words) if is_number(word)]
    if len(indexes) > _MAX_NUMBERS_PER_CLAIM or not NEGATION_WORDS.isdisjoint(words):
        return
    for index in indexes:
        before, after = words[:index], words[index + 1 :]
        context = " ".join(before), " ".join(after)
        is_main_clause = _CLAUSE_WORDS.isdisjoint(before) and _NON_VALUE_SUFFIXES.isdisjoint(after[:1])
        yield context, words[index], is_main_clause and _SINGLE_VALUED.search(context[0]) is not None


def _are_different_numbers(a: str, b: str) -> bool:
    try:
        return float(a.replace(",", ".")) != float(b.replace(",", "."))
    except ValueError:  # a score, a time or a range
        return a != b
