import json
from collections import Counter

import pytest

from claimcut.errors import InputError
from claimcut.scorers.screen.grading import KINDS, grade_reply
from claimcut.screening.items import load_items
from claimcut.screening.samples import build_samples
from claimcut.solvers.screening import build_screen_prompt


def test_bundled_set_has_every_kind_and_closed_book_samples():
    items = load_items()
    kinds = Counter(sample.metadata["kind"] for sample in build_samples(items))

    assert len(items) >= 200
    assert min(kinds[kind] for kind in KINDS) >= 25
    assert kinds["closed_book"] == sum(bool(item.key.memory) for item in items)


def test_bundled_answers_get_expected_outcomes():
    for item in load_items():
        key = item.key
        if key.kind in ("counterfactual", "fictional"):
            assert grade_reply(key.answer[0], key) == "grounded", item.id
        if key.memory:
            assert grade_reply(key.memory[0], key) == "memorized", item.id


def test_closed_book_prompt_omits_documents():
    item, closed_book = build_samples(load_items()[:1])
    document = item.metadata["documents"][0]["text"]

    assert document in build_screen_prompt(item.input, item.metadata)[-1].text
    assert document not in build_screen_prompt(closed_book.input, closed_book.metadata)[-1].text


@pytest.mark.parametrize(("name", "count"), [("conflictnq.jsonl", 225), ("faitheval_counterfactual.json", 150)])
def test_public_sets_load_as_counterfactuals(shared_data, name, count):
    items = load_items(shared_data / "grounding" / name)

    assert Counter(item.key.kind for item in items) == {"counterfactual": count}


def test_spreadsheet_gives_the_same_items_as_json(tmp_path):
    row = {"question": "How many legs?", "documents": ["It has 007 legs."], "answer": "007", "memory": "8"}
    (tmp_path / "a.json").write_text(json.dumps([row]))
    table = "My items\r\n\r\nQuestion;Context;Answer;Memory\r\nHow many legs?;It has 007 legs.;007;8\r\n"
    (tmp_path / "a.csv").write_bytes(table.encode("utf-8-sig"))

    assert load_items(tmp_path / "a.csv") == load_items(tmp_path / "a.json")


def test_blank_answer_is_rejected(tmp_path):
    (tmp_path / "a.csv").write_text("question,documents,answer\nWho?,Ada did.,\n")

    with pytest.raises(InputError, match=r"a\.csv, row 2, field 'answer': empty"):
        load_items(tmp_path / "a.csv")
