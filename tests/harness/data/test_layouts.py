"""Benchmark layouts, tested on synthetic rows and, if CLAIMCUT_DATA is set, on the public files."""

import json
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from claimcut.data import Document, content_hash, data_hash, load_questions, read_task, to_sample
from claimcut.errors import InputError

TITLES = ["Salt &amp; Sons", "Ada Korvik"]
SENTENCES = [["Salt & Sons is a firm.", "", " Ada Korvik founded it."], ["She is a cellist.", "She lives in Selby."]]
FACTS = {"title": TITLES, "sent_id": [2, 1]}
COMMON = {"id": "q", "question": "Where does the founder live?"}
NATIVE = COMMON | {
    "answer": "Selby",
    "type": "bridge",
    "level": "hard",
    "context": list(zip(TITLES, SENTENCES, strict=True)),
    "supporting_facts": [[TITLES[0], 2], [TITLES[1], 1]],
}
HUB = NATIVE | {"context": {"title": TITLES, "sentences": SENTENCES}, "supporting_facts": FACTS}
FLASHRAG = COMMON | {
    "golden_answers": ["Selby"],
    "metadata": {"type": "bridge", "supporting_facts": FACTS, "context": {"title": TITLES, "content": SENTENCES}},
}
PARAGRAPHS = [
    {"idx": i, "title": "Selby", "paragraph_text": text, "is_supporting": i > 0}
    for i, text in enumerate(["A town.", "It has a mill. It is old.", "Ada lives there."])
]


def build_musique_row(id, steps=(1, 2), **changes):
    row = {"id": id, "paragraphs": PARAGRAPHS, "answer": "Selby", "answer_aliases": ["Old Selby"], "answerable": True}
    return COMMON | row | {"question_decomposition": [{"id": step} for step in steps]} | changes


@pytest.fixture
def load(tmp_path):
    def load(*rows):
        (tmp_path / "rows.json").write_text(json.dumps(rows))
        return load_questions(tmp_path / "rows.json")

    return load


@pytest.mark.parametrize("row", [NATIVE, HUB, FLASHRAG], ids=["native", "hub", "flashrag"])
def test_sentence_layouts_produce_identical_samples(load, row, caplog):
    sample = to_sample(*load(row))
    documents = [
        {"title": "Salt & Sons", "text": "Salt & Sons is a firm. Ada Korvik founded it."},
        {"title": "Ada Korvik", "text": "She is a cellist. She lives in Selby."},
    ]
    gold = {"rules": "hotpotqa", "answerable": True, "width": None}
    assert (sample.id, sample.input, sample.target) == ("q", COMMON["question"], ["Selby"])
    assert sample.metadata == {
        "documents": documents,
        "content_hash": content_hash(sample.input, documents, ["Selby"]),
        "kind": "bridge",
        "gold": gold | {"units": [[22, 22, 45], [17, 37]], "evidence": [[0, 2], [1, 1]]},
    }
    assert not caplog.text


def test_out_of_range_supporting_fact_logs_warning(load, caplog):
    [question] = load(NATIVE | {"supporting_facts": [["Ada Korvik", 902], ["Ada Korvik", 0]]})
    assert question.evidence == ((1, 0),)
    assert "902" in caplog.text


def test_musique_is_scored_by_paragraph_with_aliases(load):
    [question] = load(build_musique_row("a"))
    assert (question.rules, question.answers, question.kind) == ("musique", ("Selby", "Old Selby"), "2-hop")
    assert (question.units, question.evidence) == (((7,), (25,), (16,)), ((1, 0), (2, 0)))


def test_flashrag_musique_reads_paragraphs_from_steps(load):
    steps = [{"id": i, "paragraph_support_idx": i, "support_paragraph": PARAGRAPHS[i]} for i in (2, 1, 1)]
    [question] = load(COMMON | {"golden_answers": ["Selby"], "metadata": {"question_decomposition": steps}})
    assert [d.text for d in question.documents] == ["Ada lives there.", "It has a mill. It is old."]


def test_musique_unanswerable_variant_gets_unique_id_and_no_answer(load):
    variant, original = load(build_musique_row("a", answerable=False), build_musique_row("a"))
    assert (variant.id, variant.answers, variant.evidence, variant.answerable) == ("a-unanswerable", (), (), False)
    assert (original.id, original.cluster) == ("a", variant.cluster)


def test_shared_sub_questions_cluster_without_chaining(load):
    steps = [(1, 2), (1, 3), (1, 4), (4, 5), (5, 6), (5, 7), (8, 9)]
    assert [q.cluster for q in load(*(build_musique_row(str(i), ids) for i, ids in enumerate(steps)))] == list(
        "1115558"
    )


def test_user_rows_allow_missing_id_and_null_answer(load):
    row = {"question": "Q?", "documents": ["D."]}
    questions = load(row | {"expected_answer": "A", "cluster": 4}, row | {"expected_answer": None})
    assert [(q.id, q.answers, q.answerable, q.cluster) for q in questions] == [
        ("1", ("A",), True, "4"),
        ("2", (), False, None),
    ]


def test_answer_is_optional_in_read_task_and_required_in_load_questions(tmp_path):
    (path := tmp_path / "task.json").write_text('{"question": "Q?", "documents": ["D."]}')
    task = read_task(path)
    assert (task.documents, task.answers, task.answerable) == ((Document("", "D."),), (), True)
    with pytest.raises(InputError, match="'expected_answer': missing"):
        load_questions(path)


def test_data_hash_changes_with_every_label(load):
    [question] = load(NATIVE)
    changes = [{}, {"id": "r"}, {"question": "R?"}, {"answers": ("B",)}, {"evidence": ()}, {"cluster": "c"}]
    assert len({data_hash([to_sample(replace(question, **change))]) for change in changes}) == len(changes)


@pytest.mark.parametrize(("name", "row"), [("hotpotqa", HUB), ("2wiki", HUB), ("musique", build_musique_row("q"))])
def test_hub_names_load_a_pinned_development_set(monkeypatch, name, row):
    """`load_dataset` is mocked: this checks the request, not the hub's content."""

    def load_dataset(repository, config, split, revision):
        assert (name in repository.lower().replace("_", ""), split, len(revision)) == (True, "validation", 40)
        return [row]

    monkeypatch.setattr("datasets.load_dataset", load_dataset)
    assert load_questions(name)[0].answers[0] == "Selby"


def test_hub_load_sends_no_download_count(monkeypatch):
    import datasets

    requests = []

    def load_dataset(repository, *args, **kwargs):
        datasets.load.increase_load_count(repository)
        return [HUB]

    session = SimpleNamespace(head=lambda url, **options: requests.append(url))
    monkeypatch.setattr("datasets.load.get_session", lambda: session)
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", True)
    monkeypatch.setattr("datasets.load_dataset", load_dataset)
    load_dataset("control")
    load_questions("hotpotqa")
    assert len(requests) == 1 and "control" in requests[0]


def test_unreachable_hub_raises_input_error(monkeypatch):
    def load_dataset(*args, **kwargs):
        raise ConnectionError("offline")

    monkeypatch.setattr("datasets.load_dataset", load_dataset)
    with pytest.raises(InputError, match=r"'musique'.*offline"):
        load_questions("musique")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("hotpotqa/tune.json", 250),
        ("2wiki/tune.json", 250),
        ("musique/tune.jsonl", 150),
        ("layouts/hotpotqa_hub.jsonl", 20),
        ("layouts/2wiki_flashrag.jsonl", 10),
        ("layouts/musique_flashrag.jsonl", 10),
    ],
)
def test_public_files_load_all_rows(shared_data, caplog, name, count):
    questions = load_questions(shared_data / name)
    assert len(questions) == count
    assert not caplog.text
    for question in questions:
        assert len(question.evidence) >= 2
        assert [ends[-1] for ends in question.units] == [len(d.text) for d in question.documents]
    assert max(Counter(q.cluster or q.id for q in questions).values()) <= 5
