"""The published layouts of SQuAD, DROP, TAT-QA, MultiHop-RAG and RAGAS, on synthetic rows."""

import json

import pytest

from claimcut.data import Document, load_questions
from claimcut.errors import InputError

TEXT = "Ada Roe was born in Selby."
SQUAD_QUESTIONS = [
    {"id": "a", "question": "Where?", "answers": [{"text": "Selby", "answer_start": 20}], "is_impossible": False},
    {"id": "b", "question": "When?", "answers": [], "plausible_answers": [{"text": "Selby"}], "is_impossible": True},
]
SQUAD_NESTED = {
    "version": "v2.0",
    "data": [{"title": "Ada_Roe", "paragraphs": [{"context": TEXT, "qas": SQUAD_QUESTIONS}]}],
}
SQUAD_HUB = [
    {"id": id, "title": "Ada_Roe", "context": TEXT, "question": question, "answers": answers}
    for id, question, answers in [
        ("a", "Where?", {"text": ["Selby"], "answer_start": [20]}),
        ("b", "When?", "{'text': array([], dtype=object), 'answer_start': array([], dtype=int32)}"),
    ]
]
TATQA = {
    "table": {"uid": "t", "table": [["", "2019"], ["Sales", "4.10"]]},
    "paragraphs": [{"uid": "p", "order": 1, "text": TEXT}],
    "questions": [
        {"uid": "a", "question": "Q?", "answer": -4.1, "answer_type": "arithmetic", "scale": "million"},
        {"uid": "b", "question": "Q?", "answer": ["2018", "2019"], "answer_type": "multi-span", "scale": ""},
        {"uid": "c", "question": "Q?", "answer": ["12%"], "answer_type": "span", "scale": "percent"},
    ],
}


def build_drop_answer(number="", spans=(), **date):
    return {"number": number, "spans": spans, "date": {"day": "", "month": "", "year": ""} | date}


@pytest.fixture
def load(tmp_path, caplog):
    def load(content):
        (tmp_path / "rows.json").write_text(json.dumps(content))
        questions = load_questions(tmp_path / "rows.json")
        assert not caplog.text
        return questions

    return load


@pytest.mark.parametrize("content", [SQUAD_NESTED, SQUAD_HUB], ids=["nested", "hub"])
def test_squad_questions_share_a_cluster_and_may_be_unanswerable(load, content):
    first, second = load(content)
    assert (first.id, first.documents, first.answers) == ("a", (Document("Ada Roe", TEXT),), ("Selby",))
    assert (second.id, second.answerable, second.answers) == ("b", False, ())
    assert first.cluster and first.cluster == second.cluster


def test_drop_numbers_spans_and_dates_become_answers(load):
    answers = [
        build_drop_answer("3"),
        build_drop_answer(spans=["Ada", "Hugo"]),
        build_drop_answer(month="May", year="1871"),
    ]
    pairs = [{"query_id": str(i), "question": "Q?", "answer": answer} for i, answer in enumerate(answers)]
    pairs[0]["validated_answers"] = [build_drop_answer(spans=["three"])]
    questions = load({"history_1": {"passage": TEXT, "qa_pairs": pairs, "wiki_url": ""}})
    assert [question.answers for question in questions] == [("3", "three"), ("Ada and Hugo",), ("May 1871",)]


@pytest.mark.parametrize(
    "row",
    [
        {"context": f"Passage: {TEXT}\nQuestion: Q?\nAnswer:", "completion": " Ada", "ref_text": "Ada|Roe"},
        {
            "section_id": "s",
            "query_id": "q",
            "passage": TEXT,
            "question": "Q?",
            "answers_spans": {"spans": ["Ada", "Roe"]},
        },
    ],
    ids=["prompt", "hub"],
)
def test_drop_flat_layouts(load, row):
    [question] = load([row])
    assert (question.question, question.documents[0].text, question.answers) == ("Q?", TEXT, ("Ada", "Roe"))


def test_tatqa_has_table_document_and_answers_with_and_without_scale(load):
    questions = load([TATQA])
    assert [question.answers for question in questions] == [("-4.1", "-4.1 million"), ("2018 and 2019",), ("12%",)]
    assert questions[0].documents == (Document("Table", "|  | 2019 |\n| Sales | 4.10 |"), Document("Paragraph 1", TEXT))


def test_multihop_rag_keeps_source_and_null_query_is_unanswerable(load):
    evidence = [{"title": "Ada", "source": "Gazette", "fact": TEXT}]
    first, second = load(
        [
            {"query": "Q?", "answer": "Selby", "question_type": "inference_query", "evidence_list": evidence},
            {"query": "R?", "answer": "Insufficient information.", "question_type": "null_query", "evidence_list": []},
        ]
    )
    assert (first.documents, first.answers) == ((Document("Ada", f"{TEXT}\n\nsource: Gazette"),), ("Selby",))
    assert (second.documents, second.answers, second.answerable) == ((), (), False)


@pytest.mark.parametrize("column", ["retrieved_contexts", "reference_contexts"])
def test_ragas_reference_is_the_expected_answer(load, column):
    [question] = load([{"user_input": "Q?", column: [TEXT], "reference": "Selby"}])
    assert (question.documents[0].text, question.answers) == (TEXT, ("Selby",))


def test_user_row_with_squad_key_names_is_unchanged(load):
    [question] = load([{"question": "Q?", "context": TEXT, "answers": ["Selby"], "kind": "place"}])
    assert (question.answers, question.kind, question.cluster) == (("Selby",), "place", None)


def test_missing_key_error_names_layout_and_row(load):
    with pytest.raises(InputError, match=r"row 1: has TAT-QA's keys.*'answer' is missing"):
        load([TATQA | {"questions": [{"uid": "a", "question": "Q?"}]}])


@pytest.mark.parametrize(
    "name", ["squad2_native.json", "drop_native.jsonl", "tatqa_native.json", "multihop_rag_native.json"]
)
def test_public_files_match_their_converted_rows(shared_data, caplog, name):
    questions = load_questions(shared_data / "layouts" / name)
    converted = {row.question: row for row in load_questions(shared_data / name.partition("_native")[0] / "tune.jsonl")}
    assert len(questions) == 10
    for question in questions:
        expected = converted[question.question]
        assert question.answerable == expected.answerable
        assert set(map(str.lower, question.answers)) >= set(map(str.lower, expected.answers))
    assert not caplog.text
