"""Claims with known verdicts, made from the documents, which test a verifier."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claimcut.graph_server.tokenization import find_names, normalize_phrase, tokenize_words
from claimcut.solvers.passages import Passage

INVENTED_NAME = "Orrin Quellmar"


@dataclass(frozen=True)
class ControlClaims:
    passage: Passage
    true_claim: str
    false_claim: str


def generate_control_claims(passages: Sequence[Passage]) -> Iterator[ControlClaims]:
    """Yield one pair for each passage: one of its sentences, and that sentence with one fact changed."""
    for passage in passages:
        if passage.sentences:
            sentence = max(passage.sentences[:3], key=lambda sentence: len(tokenize_words(sentence.text))).text
            yield ControlClaims(passage, sentence, _falsify_sentence(sentence, passage, passages))


def _falsify_sentence(sentence: str, passage: Passage, passages: Sequence[Passage]) -> str:
    """Change the first number, or replace the last name with one that `passage` does not contain."""
    number = re.search(r"(?<!\d)\d{1,9}(?!\d)", sentence)
    if number and str(other_number := int(number[0]) + 7) not in passage.text:
        return f"{sentence[: number.start()]}{other_number}{sentence[number.end() :]}"
    passage_words = normalize_phrase(f"{passage.title} {passage.text}")
    all_names = (other.text[start:end] for other in passages for start, end in find_names(other.text))
    other_name = next((name for name in all_names if normalize_phrase(name) not in passage_words), INVENTED_NAME)
    if spans := find_names(sentence):
        return sentence[: spans[-1].start] + other_name + sentence[spans[-1].end :]
    return f"{INVENTED_NAME} wrote: {sentence}"
