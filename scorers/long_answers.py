"""The report task's scorer: recall of the short answers, and citation recall and precision as ALCE defines them."""

import math
from collections.abc import Awaitable, Callable, Sequence

from inspect_ai.scorer import Score, Scorer, Target, scorer
from inspect_ai.solver import TaskState

from claimcut.graph_server.tokenization import tokenize_words
from claimcut.scorers.entailment import UnjudgedError, create_judge, select_judge
from claimcut.scorers.metrics import means, usage_metrics
from claimcut.scorers.official import tokenize_official
from claimcut.scorers.usage import get_usage_values
from claimcut.solvers.cited_answers import CitedAnswer, CitedSentence, parse_cited_text
from claimcut.solvers.parsing import read_output
from claimcut.solvers.passages import Passage, read_documents

MAX_CITATIONS = 3
"""As in ALCE, a sentence's further citations are ignored."""
COPIED_RUN_WORDS = 8
KEYS = ["answer_recall", "citation_recall", "citation_precision", "words", "copied_share", "gate_passed"]

Entails = Callable[[Sequence[Passage], str], Awaitable[bool]]


@scorer(metrics=[means(KEYS), usage_metrics("answer_recall")])
def citations() -> Scorer:
    """For another project's solver, the citations are read from markers such as [2] in its output."""

    async def score(state: TaskState, target: Target) -> Score:
        reply, gold = read_output(state.output), state.metadata.get("gold", {})
        answer = CitedAnswer.load(state.store) or CitedAnswer(
            sentences=parse_cited_text(reply.text), failure=reply.failure
        )
        documents, text = read_documents(state.metadata), " ".join(sentence.text for sentence in answer.sentences)
        recall = precision = math.nan
        explanation = answer.failure and f"No answer: {answer.failure}."
        judge = select_judge(gold.get("judge", "auto"))
        try:
            if entails := create_judge(judge):
                recall, precision = await score_citations(answer.sentences, documents, entails)
        except UnjudgedError as error:
            explanation = str(error)
        value = {
            "answer_recall": compute_answer_recall(text, gold.get("short_answers", [target.target])),
            "citation_recall": recall,
            "citation_precision": precision,
            "words": len(text.split()),
            "copied_share": compute_copied_share(text, documents),
            "gate_passed": math.nan if answer.has_passed_gate is None else float(answer.has_passed_gate),
            **get_usage_values(state, answer.failure),
        }
        return Score(value=value, answer=text, explanation=explanation, metadata={"judge": judge})

    return score


async def score_citations(
    sentences: Sequence[CitedSentence], documents: Sequence[Passage], entails: Entails
) -> tuple[float, float]:
    """Return the share of sentences that their citations entail, and the share of citations that count.

    A citation counts if its sentence is entailed, unless it fails to entail it alone while the others do.
    """
    entailed_count = citation_count = precise_count = 0
    for sentence in sentences:
        indexes = sentence.documents[:MAX_CITATIONS]
        citation_count += len(indexes)
        if not indexes or not all(0 <= index < len(documents) for index in indexes):
            continue
        cited = [documents[index] for index in indexes]
        if await entails(cited, sentence.text):
            entailed_count += 1
            for document in cited:
                others = [other for other in cited if other is not document]
                precise_count += (
                    not others or await entails([document], sentence.text) or not await entails(others, sentence.text)
                )
    return entailed_count / (len(sentences) or 1), precise_count / (citation_count or 1)


def compute_answer_recall(text: str, short_answers: Sequence[Sequence[str]]) -> float:
    """Return the share of `short_answers` of which `text` contains a wording, in whole words. NaN without any."""
    normalized = f" {' '.join(tokenize_official(text))} "
    phrases = [[" ".join(tokenize_official(wording)) for wording in wordings] for wordings in short_answers]
    found_count = sum(any(phrase and f" {phrase} " in normalized for phrase in group) for group in phrases)
    return found_count / len(phrases) if phrases else math.nan


def compute_copied_share(text: str, documents: Sequence[Passage]) -> float:
    """Return the share of the words of `text` that are in a run of `COPIED_RUN_WORDS` that a document has too."""

    def list_runs(words: list[str]) -> list[tuple[str, ...]]:
        return [tuple(words[start : start + COPIED_RUN_WORDS]) for start in range(len(words) - COPIED_RUN_WORDS + 1)]

    source_runs = {run for document in documents for run in list_runs(tokenize_words(document.text))}
    words = tokenize_words(text)
    starts = [start for start, run in enumerate(list_runs(words)) if run in source_runs]
    copied = {start + offset for start in starts for offset in range(COPIED_RUN_WORDS)}
    return len(copied) / len(words) if words else math.nan
