"""The names, numbers and other words of a claim, and which of them some sentences contain."""

import re
from collections.abc import Sequence

from claimcut.graph_server import answer_key
from claimcut.graph_server.tokenization import (
    FUNCTION_WORDS,
    NEGATION,
    find_names,
    get_stems,
    has_negation,
    tokenize_words,
)
from claimcut.solvers.passages import Passage

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?|(?<=\d-)\d+")
_ANAPHORIC_OPENING = re.compile(
    r"(?:(?:In|On|At|As|After|Before|During|Since|From|Between|With|\w+ed|\w+ing) [^.]{0,200}?, )?"
    r"(?:(?i:he|she|it|they|his|her|its|their)\b|[Tt]he [a-z])"
)


class ClaimTerms:
    def __init__(self, claim: str) -> None:
        self.text = claim
        self.negated = has_negation(claim)
        self.names = list_names(claim)
        self.numbers = _find_numbers(claim)
        self.stems = get_stems(NEGATION.sub(" ", claim))
        self.predicate = self.stems - get_stems(" ".join(self.names))
        """What the claim says of the things that it names."""

    def is_about(self, sentences: Sequence[Passage], is_only_document: bool) -> bool:
        """Whether the sentences mention the claim's first entity.

        The only document was chosen for this claim, so its "she" or "the film" refers to that entity.
        """
        if not self.names or contains_name(sentences, self.names[0]):
            return True
        first = sentences[0]
        return is_only_document and not first.start and not first.title and bool(_ANAPHORIC_OPENING.match(first.text))

    def list_missing(self, sentences: Sequence[Passage]) -> list[str]:
        """The numbers, and the names after the first, that none of the sentences contains."""
        numbers = sorted(self.numbers - _find_numbers(_join_sentences(sentences)))
        return [name for name in self.names[1:] if not contains_name(sentences, name)] + numbers

    def has_competing_value(self, sentences: Sequence[Passage]) -> bool:
        """Whether a missing name or number is replaced by another of its kind. "In 1950" does not replace "in Oslo"."""
        missing, text = set(self.list_missing(sentences)), " ".join(sentence.text for sentence in sentences)
        other_name = any(not get_stems(name) <= self.stems for name in list_names(text))
        other_number = bool(_find_numbers(text) - self.numbers)
        return bool((missing - self.numbers and other_name) or (missing & self.numbers and other_number))

    def is_stated_in(self, sentence: Passage) -> bool:
        """Whether one sentence has all the words of the claim, negations aside."""
        return self.predicate <= get_stems(_join_sentences([sentence])) and not self.list_missing([sentence])


def list_names(text: str) -> list[str]:
    return [text[start:end] for start, end in find_names(text)]


def contains_name(sentences: Sequence[Passage], name: str) -> bool:
    """A surname on its own counts, unless the text gives it to someone else. So does "American" for "America"."""
    text, name_words = _join_sentences(sentences), [word for word in tokenize_words(name) if word not in FUNCTION_WORDS]
    present = set(tokenize_words(text))
    if all(present & {word, f"{word}s", f"{word}n", f"{word}an", word.removesuffix("s")} for word in name_words):
        return True
    surnames = [found for found in map(tokenize_words, list_names(text)) if found[-1:] == name_words[-1:]]
    return bool(surnames) and all(set(found) <= set(tokenize_words(name)) for found in surnames)


def _join_sentences(sentences: Sequence[Passage]) -> str:
    return "\n".join(f"{sentence.title}\n{sentence.text}" for sentence in sentences)


def _find_numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(answer_key(text)))
