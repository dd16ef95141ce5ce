"""From a statement to the sentences that it comes from."""

from collections.abc import Sequence

from claimcut.graph_server.tokenization import find_names, get_stems, normalize_phrase
from claimcut.solvers.evidence.arithmetic import find_numbers
from claimcut.solvers.passages import Passage

MAX_SENTENCES_PER_STATEMENT = 3


def cite_statement(statement: str, passages: Sequence[Passage]) -> list[Passage]:
    """Return the sentence that shares most terms with `statement`, and others that add a number or two terms."""
    remaining_stems, remaining_numbers = get_stems(statement), find_numbers(statement)
    sentences = [sentence for passage in passages for sentence in passage.sentences]

    def score_sentence(sentence: Passage) -> float:
        stems = get_stems(sentence.text)
        title_count = len(remaining_stems & get_stems(sentence.title) - stems)
        return len(remaining_stems & stems) + title_count / 2 + 2 * len(remaining_numbers & find_numbers(sentence.text))

    cited: list[Passage] = []
    while sentences and len(cited) < MAX_SENTENCES_PER_STATEMENT:
        best = max(sentences, key=score_sentence)
        if score_sentence(best) < (2 if cited else 1):
            break
        cited.append(best)
        remaining_stems -= get_stems(best.titled_text)
        remaining_numbers -= find_numbers(best.text)
    return cited


def prune_evidence(question: str, required: Sequence[Passage], optional: Sequence[Passage]) -> tuple[Passage, ...]:
    """Return `required`, preceded by the sentences of `optional` that contribute to the answer.

    A sentence contributes if it adds a term of the question, and has a name in common with the question or with a
    contributing sentence, or comes from the same document as one.
    """
    kept = list(dict.fromkeys(required))
    pending = [sentence for sentence in dict.fromkeys(optional) if sentence not in kept]
    while sentence := next((s for s in pending if _is_contributing(s, question, kept, pending)), None):
        pending.remove(sentence)
        kept.insert(0, sentence)
    return tuple(kept)


def _is_contributing(sentence: Passage, question: str, kept: Sequence[Passage], pending: Sequence[Passage]) -> bool:
    new_stems = get_stems(question) - get_stems(" ".join(other.titled_text for other in kept))
    is_linked = any(other.document == sentence.document or _shares_name(other.titled_text, sentence) for other in kept)
    if new_stems & get_stems(sentence.titled_text):
        return is_linked or _shares_name(question, sentence)
    # The middle of a chain has no term of the question, but connects a sentence that has one.
    return is_linked and any(
        other != sentence and new_stems & get_stems(other.titled_text) and _shares_name(other.titled_text, sentence)
        for other in pending
    )


def _shares_name(text: str, sentence: Passage) -> bool:
    def mentions_name(source: str, target: str) -> bool:
        return any(normalize_phrase(source[start:end]) in normalize_phrase(target) for start, end in find_names(source))

    return mentions_name(text, sentence.titled_text) or mentions_name(sentence.titled_text, text)
