from collections import Counter
from itertools import combinations

import pytest
from puzzle_reader import Reader, strip_article

from claimcut.data import data_hash, load_questions, to_sample
from claimcut.generator import generate
from claimcut.graph_server import GraphStore

LARGE_SAMPLE = generate(1500, seed=99)
SMALL_SAMPLE = LARGE_SAMPLE[:300]
ANSWERABLE = [question for question in SMALL_SAMPLE if question.answerable]


@pytest.mark.parametrize(
    ("name", "count", "digest"),
    [
        ("fictional", 20, "82cf9da8c3a37140"),
        ("fictional-tune", 200, "af5c229c1de57abc"),
        ("fictional-test", 200, "efce07c135453554"),
    ],
)
def test_bundled_sets_are_pinned(name, count, digest):
    """If this fails after a change made on purpose, raise the generator's VERSION, then pin the new digests."""
    questions = load_questions(name)
    assert (len(questions), data_hash(map(to_sample, questions))) == (count, digest)


def test_default_set_has_every_kind_and_the_sets_share_no_question():
    sets = [load_questions(name) for name in ("fictional", "fictional-tune", "fictional-test")]
    assert sorted(Counter(question.kind for question in sets[0]).values()) == [2] * 8 + [4]
    assert len({question.question for questions in sets for question in questions}) == 420


def test_documents_determine_unique_answer():
    for question in LARGE_SAMPLE:
        assert Reader(question.documents).find_answers(question.question) == set(
            map(strip_article, question.answers[:1])
        ), question


def test_width_equals_minimum_document_cut():
    for question in ANSWERABLE[:90]:
        evidence = [question.documents[i] for i, _ in question.evidence]
        assert Reader(evidence).find_answers(question.question) == {strip_article(question.answers[0])}
        cuts = (cut for size in (1, 2, 3) for cut in combinations(evidence, size))
        min_cut = next(
            cut for cut in cuts if not Reader(set(question.documents) - set(cut)).find_answers(question.question)
        )
        assert len(min_cut) == question.width, question


def test_graph_width_matches_ground_truth():
    for question in ANSWERABLE:
        store, argument = GraphStore(), question.argument
        store.add_documents("g", to_sample(question).metadata["documents"])
        result = store.assert_graph("g", list(argument.nodes), list(argument.edges), run_id="truth")
        assert not result["rejected"] and not result["contradictions_created"], question
        assert argument.conclusion in store.surviving_claims("g")["surviving"]
        assert store.support_width("g", argument.conclusion)["width"] == question.width, question


def test_unanswerable_question_has_distractor_chain():
    unanswerable = [question for question in SMALL_SAMPLE if not question.answerable]
    assert len(unanswerable) == 30
    for question in unanswerable:
        assert Reader(question.documents, accept_distractors=True).find_answers(question.question), question


def test_questions_are_short():
    for question in LARGE_SAMPLE:
        assert 8 <= len(question.documents) <= 12
        assert sum(len(document.text.split()) for document in question.documents) < 300


def find_mentions(documents, name):
    return [(i, d) for i, d in enumerate(documents) if name in d.text]


SHORTCUTS = {
    "first": lambda found: -found[0][0],
    "last": lambda found: found[-1][0],
    "most mentioned": len,
    "least mentioned": lambda found: -len(found),
    "longest passage": lambda found: max(len(d.text) for _, d in found),
    "shortest passage": lambda found: -min(len(d.text) for _, d in found),
}


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_surface_heuristics_do_not_beat_chance(shortcut):
    questions = [q for q in LARGE_SAMPLE if q.kind.endswith(("hop", "lines"))]
    correct_count = expected_count = 0
    for question in questions:
        facts, answer = Reader(question.documents).facts, question.answers[0]
        role = next(role for linking, role, _, value in facts if value == answer and not linking)
        candidates = sorted({value for linking, r, _, value in facts if r == role and not linking})
        assert len(candidates) >= 2
        correct_count += answer == max(
            candidates, key=lambda name: SHORTCUTS[shortcut](find_mentions(question.documents, name))
        )
        expected_count += 1 / len(candidates)
    assert correct_count / len(questions) < expected_count / len(questions) + 0.05  # three standard errors


def test_binary_answers_are_balanced():
    yes = [q.answers == ("yes",) for q in LARGE_SAMPLE if q.kind == "yes-no"]
    comparisons = [q for q in LARGE_SAMPLE if q.kind.endswith("comparison")]
    first = [any(word in q.question.split(q.answers[0])[1] for word in (" or ", " and ")) for q in comparisons]
    assert sum(yes) / len(yes) == pytest.approx(0.5, abs=0.1)
    assert sum(first) / len(first) == pytest.approx(0.5, abs=0.1)
