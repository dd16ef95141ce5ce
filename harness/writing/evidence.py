"""The source sentences that a section is written from: those of the orchestrator's argument, and the closest others."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from itertools import zip_longest

from claimcut.documents.collection import Collection
from claimcut.graph_server.snapshot import GraphSnapshot
from claimcut.graph_server.tokenization import get_stems, normalize_phrase, tokenize_words
from claimcut.solvers.client.token_estimate import estimate_tokens
from claimcut.solvers.language import get_question_stems
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.passages import Passage
from claimcut.writing.brief import Brief
from claimcut.writing.code_blocks import is_code
from claimcut.writing.outline import Section

SEARCHED_PASSAGES = 12
MIN_SHARE_OF_SUBJECT, MIN_SHARE_OF_FILE, MIN_SHARE_OF_OTHERS = 0.3, 0.65, 0.8
HEADING_CUE_WEIGHT, OPENING_WEIGHT, PREFERRED_FILE_WEIGHT = 2.0, 1.5, 1.2
MIN_TOPIC_COVERAGE, MIN_GOAL_COVERAGE = 0.5, 0.3
"""The share of a question's terms that a passage must have. If none has, the sources leave the question open."""
MIN_SENTENCE_WORDS = 4
BEST_SENTENCE_COUNT = 2
GENERIC_STEMS = get_stems("known background main facts explain describe understand help reader learn show")


@dataclass(frozen=True)
class Evidence:
    sentences: list[Passage]
    """By passage, the most relevant first."""
    best_sentences: list[Passage]
    """The few that the section is sure to use."""
    answer: str | None
    """The orchestrator's, unless it declined."""
    answer_sources: list[Passage]
    objection: str | None
    """Set if the sources give competing answers."""


def select_evidence(
    section: Section, brief: Brief, outcome: Outcome, collection: Collection, used: Container[Passage], budget: int
) -> Evidence:
    """Return at most `budget` tokens of sentences. Only the answer's own sources may repeat those in `used`."""
    cited = [
        sentence
        for one in (outcome.citations or ())
        if outcome.answer
        for document in [collection.documents[one.document]]
        for sentence in document.find_overlapping_sentences(document.get_span(one.start, one.end))
    ]
    ranked = _rank_sentences(section, brief, collection)
    answer_sources = [one for one in cited if not brief.excludes(one.text)] if section.is_specific(brief) else []
    candidates = [*(one for one in cited if one in ranked), *ranked]
    candidates = [one for one in candidates if one not in used and not brief.excludes(one.text)]
    selected: dict[str, Passage] = {}
    for sentence in [*answer_sources, *candidates]:
        token_count = estimate_tokens([sentence.text])
        if sentence.text not in selected and (token_count <= budget or sentence in answer_sources or not selected):
            selected[sentence.text], budget = sentence, budget - token_count
    documents = list(dict.fromkeys(sentence.document for sentence in selected.values()))
    sentences = sorted(selected.values(), key=lambda one: (documents.index(one.document), one.start))
    answer = outcome.answer if answer_sources and len(answer_sources) == len(cited) else None
    return Evidence(
        sentences,
        list(selected.values())[:BEST_SENTENCE_COUNT],
        answer,
        answer_sources,
        _describe_conflict(outcome) if answer else None,
    )


def _rank_sentences(section: Section, brief: Brief, collection: Collection) -> list[Passage]:
    """Order the sentences of the relevant passages by the question's terms in them and in their passage."""
    index, is_goal = collection.index, section.question == brief.goal
    stems = get_question_stems(section.question) - GENERIC_STEMS
    subject_stems = set() if is_goal else get_question_stems(brief.title) - stems
    cues = set(section.cues.split())

    def score_text(text: str) -> float:
        text_stems = get_stems(text)
        return index.sum_idf(stems & text_stems) + index.sum_idf(subject_stems & text_stems) / 3

    def has_cue(text: str) -> bool:
        return any(word in cues or word.removesuffix("s") in cues for word in tokenize_words(text))

    def score_passage(passage: Passage) -> float:
        origin, score = collection.origins[passage.document], score_text(passage.titled_text)
        # A file's first paragraphs say what its subject is.
        is_opening = passage.document == 0 or collection.origins[passage.document - 1].file is not origin.file
        weight = HEADING_CUE_WEIGHT if has_cue(origin.heading or "") else 1
        weight *= OPENING_WEIGHT if is_goal and is_opening else 1
        return weight * (score + score_text(passage.title))

    def rank_group(passages: list[Passage]) -> list[Passage]:
        scored = []
        for passage in passages:
            origin = collection.origins[passage.document]
            preference = PREFERRED_FILE_WEIGHT if origin.file.name in section.sources else 1
            for position, sentence in enumerate(passage.sentences):
                is_on_topic = not cues or has_cue(f"{origin.heading or ''} {sentence.text}")
                is_prose = len(tokenize_words(sentence.text)) >= MIN_SENTENCE_WORDS and not is_code(
                    sentence, collection
                )
                if is_on_topic and is_prose:
                    score = score_passage(passage) * (1 + 0.3 / (1 + position)) + score_text(sentence.text)
                    scored.append((preference * score, sentence))
        return [sentence for _, sentence in sorted(scored, key=lambda pair: -pair[0])]

    query = section.question if is_goal else f"{section.question} {brief.title} {section.cues}"
    passages = index.search_bm25(query, SEARCHED_PASSAGES * (3 if cues else 1))
    if is_goal:
        passages = list(dict.fromkeys([*passages, *index.search(query, SEARCHED_PASSAGES)]))
    coverages = {passage: len(stems & get_stems(passage.titled_text)) / (len(stems) or 1) for passage in passages}
    if section.level > 2:
        passages = [passage for passage in passages if coverages[passage] >= MIN_TOPIC_COVERAGE]
    elif is_goal and max(coverages.values(), default=0) < MIN_GOAL_COVERAGE:
        return []
    scores = {passage: score_passage(passage) for passage in passages if not cues or has_cue(passage.titled_text)}
    groups = [scores]
    if brief.type == "comparison":  # Each option is likely to have a file of its own, so each file is ranked.
        by_file: defaultdict[str, dict[Passage, float]] = defaultdict(dict)
        for passage, score in scores.items():
            by_file[collection.origins[passage.document].file.name][passage] = score
        groups = [one for one in by_file.values() if max(one.values()) >= MIN_SHARE_OF_SUBJECT * max(scores.values())]
    rankings = (rank_group(_select_relevant_passages(group, collection)) for group in groups)
    return [sentence for row in zip_longest(*rankings) for sentence in row if sentence]


def _select_relevant_passages(scores: dict[Passage, float], collection: Collection) -> list[Passage]:
    """A passage needs a smaller share of the best one's score if it has the same subject, or the same file."""
    if not (best := max(scores, key=scores.__getitem__, default=None)):
        return []

    def get_min_share(passage: Passage) -> float:
        pairs = ((one, other) for one, other in ((passage, best), (best, passage)) if one.title)
        if collection.origins[passage.document].file is collection.origins[best.document].file:
            return MIN_SHARE_OF_SUBJECT if passage.title == best.title else MIN_SHARE_OF_FILE
        is_related = any(
            normalize_phrase(a.title.partition("(")[0]) in normalize_phrase(b.titled_text) for a, b in pairs
        )
        return MIN_SHARE_OF_SUBJECT if is_related else MIN_SHARE_OF_OTHERS

    return [passage for passage, score in scores.items() if score > scores[best] * get_min_share(passage)]


def _describe_conflict(outcome: Outcome) -> str | None:
    support = outcome.support
    if not (support and support.has_source_conflict):
        return None
    nodes = GraphSnapshot.model_validate(support.graph).nodes
    question = next(node.question for node in nodes if node.id == support.conclusion)
    answers = [f"“{node.answer}”" for node in nodes if node.question == question and node.grounded]
    return f"The sources support more than one answer: {', '.join(answers)}."
