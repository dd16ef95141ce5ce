"""The sentences that are relevant to a claim, and the mechanical checks of a verdict against them."""

from collections.abc import Iterator, Sequence

from claimcut.graph_server.tokenization import get_stems, has_negation
from claimcut.solvers.evidence.verdicts import FALSE, TRUE
from claimcut.solvers.passages import Passage
from claimcut.solvers.reasoning.english_rules.claim_terms import ClaimTerms, contains_name, list_names
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.runs import AnswerRejectedError, Gap, GapKind, RejectionReason

EvidenceSet = tuple[Passage, ...]
"""Sentences that are needed together. The first is the closest to the claim."""

MAX_CANDIDATE_PASSAGES = 10
MAX_EVIDENCE_SENTENCES = 4


def find_evidence_sets(claim: ClaimTerms, index: PassageIndex) -> Iterator[EvidenceSet]:
    """Yield the best evidence set, then single sentences outside it that address the same predicate."""
    passages = dict.fromkeys(
        [
            *list(index.find_mentions(claim.text))[:MAX_CANDIDATE_PASSAGES],
            *index.search(claim.text, MAX_CANDIDATE_PASSAGES),
        ]
    )
    subject_passages = [passage for passage in passages if claim.is_about([passage], is_only_document=False)] or list(
        passages
    )
    first_sentences = [sentence for passage in subject_passages for sentence in passage.sentences]
    unused = [sentence for passage in passages for sentence in passage.sentences]
    if not first_sentences:
        return
    first = _cover_claim(claim, first_sentences, unused, index)
    yield first
    predicate_terms = claim.predicate & _get_sentence_stems(first) - claim.numbers
    for sentence in first_sentences:
        if sentence in first or not claim.is_about([sentence], is_only_document=False):
            continue
        is_relevant = bool(predicate_terms) and predicate_terms <= _get_sentence_stems([sentence])
        if claim.list_missing([sentence]):
            if is_relevant and claim.has_competing_value([sentence]):
                yield (sentence,)
        elif is_relevant or len(claim.names) + len(claim.numbers) > 1:
            yield (sentence,)


def validate_verdict(
    verdict: str, claim: ClaimTerms, evidence: EvidenceSet, is_only_document: bool, is_explicit: bool
) -> Gap | None:
    """Raise `AnswerRejectedError` unless `evidence` can support `verdict`. Return a gap if only a rewording does.

    `is_explicit` is true if the model's word was "false" and not "no".
    """
    is_opposed = claim.negated != has_negation(evidence[0].text)
    missing, evidence_stems = claim.list_missing(evidence), _get_sentence_stems(evidence)
    message, implied_answer = None, FALSE
    if not claim.is_about(evidence, is_only_document):
        message = f"no cited sentence mentions {claim.names[0]}"
    elif verdict == TRUE:
        if missing:
            message = f"no cited sentence contains {missing[0]}"
        elif is_opposed and (claim.negated or claim.is_stated_in(evidence[0])):
            message = "only one of the claim and its source is negated"
        elif not claim.stems & evidence_stems:
            message = "no cited sentence has a word of the claim"
    elif claim.is_stated_in(evidence[0]) and not is_opposed and _has_same_name_order(claim, evidence[0]):
        message, implied_answer = "its source states the claim in the same words", TRUE
    elif not claim.predicate & evidence_stems and not (is_explicit and claim.names):
        message = "no cited sentence has a word of the claim's predicate"
    elif missing and not is_opposed and not claim.has_competing_value(evidence):
        message = "the cited sentences omit it, which does not refute it"
    if message:
        raise AnswerRejectedError(RejectionReason.NOT_GROUNDED, message, implied_answer)
    if verdict == TRUE and not (claim.predicate <= evidence_stems and _has_same_name_order(claim, evidence[0])):
        return Gap(GapKind.UNCONFIRMED, "its source states it in other words or in another order")
    return None


def _cover_claim(
    claim: ClaimTerms, first_sentences: Sequence[Passage], sentences: Sequence[Passage], index: PassageIndex
) -> EvidenceSet:
    """Greedy cover of the claim's words. A sentence of another document joins only through a name that both have."""

    def compute_gain(sentence: Passage) -> float:
        return index.sum_idf(query_terms & _get_sentence_stems([sentence])) + 1e-3 * len(
            query_terms & _get_sentence_stems([sentence])
        )

    query_terms = set(claim.stems)
    evidence = [
        max(
            first_sentences,
            key=lambda sentence: (
                compute_gain(sentence) + index.sum_idf(claim.predicate & _get_sentence_stems([sentence]))
            ),
        )
    ]
    while len(evidence) < MAX_EVIDENCE_SENTENCES and (query_terms := query_terms - _get_sentence_stems(evidence)):
        documents = {sentence.document for sentence in evidence}
        bridges = [
            name for sentence in evidence for name in list_names(sentence.text) if not get_stems(name) & claim.stems
        ]
        linked = (
            sentence
            for sentence in sentences
            if compute_gain(sentence)
            and (sentence.document in documents or any(contains_name([sentence], n) for n in bridges))
        )
        if not (best := max(linked, key=compute_gain, default=None)):
            break
        evidence.append(best)
    return tuple(evidence)


def _has_same_name_order(claim: ClaimTerms, sentence: Passage) -> bool:
    """Words alone cannot tell "A bought B" from "B bought A"."""
    offsets = [sentence.text.find(name) for name in claim.names if name in sentence.text]
    return offsets == sorted(offsets)


def _get_sentence_stems(sentences: Sequence[Passage]) -> set[str]:
    return get_stems(" ".join(f"{sentence.title} {sentence.text}" for sentence in sentences))
