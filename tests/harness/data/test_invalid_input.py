"""Invalid or oversized input raises an error with its location and cause."""

import json

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.data import limits, load_questions
from claimcut.data.layouts import FIELDS
from claimcut.errors import InputError

HEADER = "question,context,answer\n"
KIND_HEADER = "question,context,answer,kind\n"


def format_row(**changes):
    return json.dumps({"question": "Q?", "documents": ["D."], "expected_answer": "A"} | changes) + "\n"


INVALID_FILES = {
    "blank-answer.csv": (HEADER + "Q?,D.,A\n\nQ?,D.,\n", "row 4, field 'answer': empty"),
    "no-answer.csv": ("question,context,solution\nQ?,D.,A\n", "row 2, field 'expected_answer': missing.*'solution'"),
    "shifted.csv": (HEADER + "Who, then?,D.,A\n", "row 2: 4 cells under 3"),
    "shifted-into-unnamed.csv": ("question,context,answer,\nWho, then?,D.,A\n", "row 2: 4 cells under 3"),
    "open-quote.csv": (HEADER + 'Q?,D.,A\nQ?,"D.,A\nQ?,D.,A\n', "row 3: a quoted cell does not end"),
    "cut-list.csv": (HEADER + 'Q?,"[""One."", ""Tw",A\n', "row 2, field 'context': .*truncated"),
    "same-column.csv": ("question,context,context,answer\nQ?,D.,E.,A\n", "two columns are called 'context'"),
    "same-name.json": (format_row(Question="R?"), "have the same name"),
    "no-header.csv": ("Who?,Ada did.,Ada\n", "no header"),
    "header-only.csv": (HEADER, "holds no rows"),
    "empty.json": ("", "holds no rows"),
    "workbook.xlsx": ("PK\x03\x04\0\0", "not a valid xlsx workbook"),
    "binary.csv": ("\x7fELF\0\0", "not a text file"),
    "shifted-into-optional.csv": (KIND_HEADER + "Q?,In Oslo, Norway,Oslo,\n", "row 2: ' Norway' may continue"),
    "shifted-short-row.csv": (KIND_HEADER + "Q?,D.,A\nQ?,In Oslo, Norway,Oslo\n", "row 3: ' Norway' may continue"),
    "shifted-number.csv": (KIND_HEADER + "Q?,D.,A,\nQ?,It costs 1,200.,1200,\n", "row 3: 5 cells under 4"),
    "cut.parquet": ("PAR1 and no more", "not a valid Parquet file"),
    "cut.jsonl": (format_row() + format_row()[:30], "line 2, column .*not valid JSON"),
    "same-key.json": (format_row()[:-2] + ', "expected_answer": "B"}', "'expected_answer' occurs twice"),
    "not-objects.json": ('["Q?"]', "row 1: expected an object"),
    "nan.jsonl": (format_row() + format_row(expected_answer=float("nan")), "line 2, field 'expected_answer': empty"),
    "no-answers.json": (format_row(expected_answer=[]), "field 'expected_answer': empty"),
    "null-but-answerable.json": (format_row(expected_answer=None, answerable=True), "marked answerable"),
    "withheld.jsonl": ('{"question": "Q?", "context": "D.", "answer": null}\n' * 2, "null, as in every row"),
    "needs-corpus.csv": ("question,answer\nQ?,A\n", "field 'documents': missing.*-T corpus=PATH"),
    "odd-flag.json": (format_row(answerable="maybe"), "field 'answerable': expected true or false"),
    "no-documents.json": (format_row(documents=[" "]), "field 'documents': holds no text"),
    "odd-document.json": (format_row(documents=[{"url": "x"}]), "field 'documents': a document has no 'text'"),
    "half-character.json": (format_row(question="Q\ud83d"), "field 'question': contains an unpaired surrogate"),
    "same-id.jsonl": (format_row(id=7) + format_row(id="7"), "line 2, field 'id': '7' is also the id of .*line 1"),
    "deep.json": (format_row()[:-2] + ', "x": ' + "[" * 32 + "]" * 32 + "}", "limit of 32 levels"),
    "very-deep.json": ("[" * 200_000, "limit of 32 levels"),
    "deep-cell.json": (format_row(documents="[" * 200_000 + '"D."'), "field 'documents': .*limit of 32 levels"),
    "long.json": (format_row(documents=["x" * (limits.MAX_TEXT_CHARACTERS + 1)]), "limit of 5,000,000 characters"),
    "long-sentences.json": (format_row(documents=[["T", ["x" * 2_600_000] * 2]]), "limit of 5,000,000 characters"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_error_names_file_location_and_cause(tmp_path, name):
    content, message = INVALID_FILES[name]
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_questions(tmp_path / name)


@pytest.mark.parametrize(
    ("dataset", "message"), [("hotpot", "unknown dataset 'hotpot'.*hotpotqa"), ("gone.csv", "gone.csv: no such file")]
)
def test_missing_dataset_error_names_dataset(dataset, message):
    with pytest.raises(InputError, match=message):
        load_questions(dataset)


def test_file_over_size_limit_is_rejected(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 256,000,000 bytes"):
        load_questions(tmp_path / "huge.json")


def test_parquet_over_decompressed_size_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr("claimcut.data.structured.MAX_FILE_BYTES", 100_000)
    pyarrow.parquet.write_table(pyarrow.table({"question": ["x" * 2_000] * 100}), tmp_path / "q.parquet")
    with pytest.raises(InputError, match="unpacks to more than"):
        load_questions(tmp_path / "q.parquet")


@pytest.mark.parametrize(
    "content", ["[" + "{}," * 20 + "]", '{"data": [' + "[]," * 20, "{}\n" * 5 + "{", "[{}, {}, {}, {}]"]
)
def test_json_over_row_limit_is_rejected_before_rows_are_built(tmp_path, monkeypatch, content):
    monkeypatch.setattr("claimcut.data.structured.MAX_ROWS", 3)
    monkeypatch.setattr("claimcut.data.structured.MAX_JSON_SEPARATORS", 30)
    (tmp_path / "q.json").write_text(content)  # The first three would be syntax errors if they were parsed.
    with pytest.raises(InputError, match="limit of 3 rows"):
        load_questions(tmp_path / "q.json")


def test_file_over_row_limit_is_rejected_not_truncated(tmp_path, monkeypatch):
    for module in ("rows", "delimited"):
        monkeypatch.setattr(f"claimcut.data.{module}.MAX_ROWS", 3)
    (tmp_path / "q.csv").write_text(HEADER + "\n" + HEADER + "Q?,D.,A\n" * 3)
    with pytest.raises(InputError, match="limit of 3 rows"):
        load_questions(tmp_path / "q.csv")


KEYS = st.sampled_from(["title", "text", "sentences", "sent_id", "id", "support_paragraph", "other"])
JSON_VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "text", "['a', {1}]", '{"a": []}', "{'a': 1, 2: ...}"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("field", FIELDS)
@given(value=JSON_VALUES)
def test_arbitrary_field_value_is_parsed_or_rejected_with_field_name(tmp_path_factory, field, value):
    path = tmp_path_factory.getbasetemp() / "anything.json"
    path.write_text(format_row(**{field: value}))
    try:
        [question] = load_questions(path)
    except InputError as error:
        assert f"line 1, field '{field}'" in str(error) or f"row 1, field '{field}'" in str(error)
    else:
        assert all(isinstance(text, str) and text for text in (question.id, question.question, *question.answers))
        assert bool(question.answers) == question.answerable
