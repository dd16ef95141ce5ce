"""The same questions in each supported file format, dialect and encoding."""

import csv
import io
import json
import unicodedata

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.data import load_questions, read_rows, read_tables

HEADER = ["question", "context", "answer"]
CELLS = [
    ["Who runs the café, then?", 'José said “mine”; it’s "true".\nHe runs it.', "José"],
    ["What is the code?", "The code is 007.", "007"],
    ["Which symbol?", "Sodium is NA here.", "NA"],
]
RECORDS = [dict(zip(HEADER, cells, strict=True)) for cells in CELLS]


def format_csv(rows=(HEADER, *CELLS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def format_parquet(records):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), out)
    return out.getvalue()


def load_content(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return load_questions(tmp_path / name)


LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
FILE_VARIANTS = {
    "plain.csv": format_csv(),
    "bom.csv": format_csv().encode("utf-8-sig"),
    "windows.csv": format_csv().replace("\n", "\r\n").encode("utf-8-sig"),
    "old-mac.csv": format_csv().replace("\n", "\r"),
    "macos-accents.csv": unicodedata.normalize("NFD", format_csv()),
    "unicode-text.txt": format_csv(delimiter="\t").encode("utf-16"),
    "semicolons.CSV": format_csv(delimiter=";"),
    "sep-line.csv": "sep=;\n" + format_csv(delimiter=";"),
    "tabs.tsv": format_csv(delimiter="\t"),
    "quoted.tsv": format_csv(delimiter="\t", quoting=csv.QUOTE_ALL),
    "title.csv": format_csv([["Question set, draft 2", "", ""], [], HEADER, *CELLS]),
    "blank-rows.csv": format_csv([HEADER, CELLS[0], [], ["", "", ""], [" "], *CELLS[1:], []]),
    "header-case.csv": format_csv([[" Query", "DOCUMENTS ", "Expected Answer"], *CELLS]),
    "index-column.csv": format_csv([["", *HEADER], *([i, *cells] for i, cells in enumerate(CELLS))]),
    "empty-last-column.csv": format_csv([[*cells, ""] for cells in (HEADER, *CELLS)]),
    "trailing-comma.csv": format_csv([HEADER, *([*cells, ""] for cells in CELLS)]),
    "joined.csv": format_csv([HEADER, CELLS[0], HEADER, *CELLS[1:]]),
    "fenced.csv": f"```csv\n{format_csv()}```\n",
    "list.json": json.dumps(RECORDS, indent=2),
    "powershell.json": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "lines.jsonl": LINES,
    "lines.json": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "no-suffix": LINES,
    "fenced.json": f"```json\n{json.dumps(RECORDS)}\n```",
    "wrapped.json": json.dumps({"version": 2, "data": RECORDS}),
    "by-id.json": json.dumps({f"q{i}": record for i, record in enumerate(RECORDS)}),
    "by-column.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in HEADER}),
    "table.parquet": format_parquet(RECORDS),
}


@pytest.mark.parametrize("name", FILE_VARIANTS)
def test_file_variants_produce_identical_questions(tmp_path, name):
    questions = load_content(tmp_path, name, FILE_VARIANTS[name])
    assert [[q.question, *(d.text for d in q.documents), *q.answers] for q in questions] == CELLS


@pytest.mark.parametrize(
    ("json_value", "answers"),
    [
        ("1994", ("1994",)),
        ("0", ("0",)),
        ("1.10", ("1.10",)),
        ("1994.0", ("1994.0", "1994")),
        ("false", ("false", "no")),
        ('"null"', ("null",)),
        ('["Oslo", "Christiania", "Oslo"]', ("Oslo", "Christiania")),
        ('{"text": ["Oslo"], "answer_start": [4]}', ("Oslo",)),
        ("\"['Oslo', 'Christiania']\"", ("Oslo", "Christiania")),
        ('"[untitled]"', ("[untitled]",)),
    ],
)
def test_answer_values_are_preserved(tmp_path, json_value, answers):
    [question] = load_content(tmp_path, "task.json", f'{{"question": "Q?", "documents": "D.", "answer": {json_value}}}')
    assert question.answers == answers


@pytest.mark.parametrize(
    ("cell", "documents"),
    [
        ('["One.", "Two."]', [("", "One."), ("", "Two.")]),
        ("['One.', \"It's two.\"]", [("", "One."), ("", "It's two.")]),
        ("['One.'\n 'An array(2), dtype=x']", [("", "One."), ("", "An array(2), dtype=x")]),
        ("[{'title': 'A', 'text': 'One.'}\n {'title': 'B', 'text': 'Two.'}]", [("A", "One."), ("B", "Two.")]),
        (
            "{'title': array(['A'], dtype=object), 'sentences': array([array(['One.', ' Two.'],\n dtype=object)])}",
            [("A", "One. Two.")],
        ),
        ('{"A": "One.", "B": "Two."}', [("A", "One."), ("B", "Two.")]),
        (
            '{"Header": "One.", "Body": "Two.", "Footer": "End."}',
            [("Header", "One."), ("Body", "Two."), ("Footer", "End.")],
        ),
        ('{"title": "A", "author": "Ada Roe", "text": "One."}', [("A", "One.\n\nauthor: Ada Roe")]),
        ('[{"page_content": "One.", "metadata": {"page": 3, "score": 1}}]', [("", "One.\n\npage: 3")]),
        ('[{"text": "One.", "has_answer": true, "score": 0.9}]', [("", "One.")]),
        ('[["Ada built it.", "She left."]]', [("", "Ada built it. She left.")]),
        ('[["Ada Roe Jr.", "She left."]]', [("Ada Roe Jr.", "She left.")]),
        ('[["A", "One."]]', [("A", "One.")]),
        ("[1] One. [2] Two.", [("", "[1] One. [2] Two.")]),
        ("word " * 100_000 + "end", [("", "word " * 100_000 + "end")]),
    ],
    ids=range(15),
)
def test_documents_serialized_in_one_cell_are_parsed(tmp_path, cell, documents):
    [question] = load_content(tmp_path, "q.csv", format_csv([HEADER, ["Q?", cell, "A"]]))
    assert [(d.title, d.text) for d in question.documents] == documents


def test_numbered_columns_make_a_list(tmp_path):
    [question] = load_content(tmp_path, "q.csv", "question,Doc 1,Doc 2,Doc 3,answer\nQ?,One.,,Three.,A\n")
    assert [d.text for d in question.documents] == ["One.", "Three."]


@pytest.mark.parametrize("texts", [['"Low" is an album.', "Plain."], ['"It begins', 'and it ends"']])
def test_unquoted_tsv_preserves_quotation_marks(tmp_path, texts):
    content = "question\tcontext\tanswer\n" + "".join(f"Q?\t{text}\tA\n" for text in texts)
    assert [q.documents[0].text for q in load_content(tmp_path, "q.tsv", content)] == texts


@pytest.mark.parametrize("column", ["ground_truth", "reference"])
def test_gold_column_takes_precedence_over_answer_column(tmp_path, caplog, column):
    [question] = load_content(tmp_path, "q.csv", f"My set\nquestion,contexts,answer,{column}\nQ?,D.,Bergen,Oslo\n")
    assert question.answers == ("Oslo",)
    assert "not used: 'answer'" in caplog.text
    assert "not used: 'My set'" in caplog.text


def test_stray_space_is_accepted_if_all_rows_have_equal_length(tmp_path):
    questions = load_content(tmp_path, "q.csv", "question,context,answer\nQ?,D., A\nR?,E.,B\n")
    assert [question.answers for question in questions] == [("A",), ("B",)]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_read_tables_detects_delimiter_and_header_without_column_names(tmp_path, delimiter):
    rows = [["Prices, 2019"], [], ["Town", "Fee", "Note"], ["Oslo", "1,5", "a; b"], [], ["Lund", "007", ""]]
    (tmp_path / "fees.csv").write_text(format_csv(rows, delimiter=delimiter))
    [table] = read_tables(tmp_path / "fees.csv")
    assert (table.sheet, table.preamble, table.header) == (None, [(1, rows[0])], (3, rows[2]))
    assert table.rows == [(4, rows[3]), (6, rows[5])]


def test_read_tables_treats_group_labels_as_preamble(tmp_path):
    (tmp_path / "fees.csv").write_text("Place,Values,\nTown,Fee,Year\nOslo,30,1987\n")
    [table] = read_tables(tmp_path / "fees.csv")
    assert (len(table.preamble), table.header.cells) == (1, ["Town", "Fee", "Year"])


CELL = st.text('ab ,;"\t\n|é[]{}7', min_size=1).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4), st.sampled_from(",;\t|"))
def test_delimited_cells_round_trip(tmp_path_factory, cells, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(format_csv([("claim", "label"), *cells], delimiter=delimiter).encode())
    rows = read_rows(path, {"claim": (), "label": ()})
    assert [(row.text("claim"), row.text("label")) for row in rows] == cells
