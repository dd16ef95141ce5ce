import json

import docx
import pypdfium2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from claimcut.documents.collection import load_collection

HANDBOOKS = ["handbook.html", "handbook.docx", "handbook-chromium.pdf", "handbook-libreoffice.pdf"]
HISTORY = "The Dunmere ferry was built by Oda Reinholt in 1931, after the old timber bridge at Orsk had washed away."
OTTER_ROW = "| Vessel: Otter | Launched: 1988 | Seats: 45 |"


@pytest.mark.parametrize("name", HANDBOOKS)
def test_each_format_gives_same_sentences_and_titles(name, fixtures, load_sentences):
    sentences = load_sentences(fixtures / name)

    assert [(text.lstrip("-• "), title) for text, (title, _) in sentences.items()] == [
        (HISTORY, "History (Ferry handbook)"),
        ("It carried mail and cattle until the new road opened.", "History (Ferry handbook)"),
        ("Every crossing needs:", "Equipment (Ferry handbook)"),
        ("two life rafts", "Equipment (Ferry handbook)"),
        ("a signal lamp", "Equipment (Ferry handbook)"),
        ("| Vessel: Grey Heron | Launched: 1964 | Seats: 120 |", "Fleet (Ferry handbook)"),
        (OTTER_ROW, "Fleet (Ferry handbook)"),
        ("| Vessel: Kittiwake | Launched: 2011 | Seats: 210 |", "Fleet (Ferry handbook)"),
        ("The last crossing leaves Dunmere at 22:40 on weekdays.", "Timetable (Ferry handbook)"),
    ]
    assert all(quote.text == text for text, (_, quote) in sentences.items())


@pytest.mark.parametrize("name", HANDBOOKS)
def test_quote_has_heading_and_pdf_page(name, fixtures, load_sentences):
    sentences = load_sentences(fixtures / name)

    pages = ("page 1, ", "page 2, ") if name.endswith(".pdf") else ("", "")
    assert sentences[HISTORY][1].location == f"{fixtures / name}, {pages[0]}under “History”"
    assert sentences[OTTER_ROW][1].location == f"{fixtures / name}, {pages[1]}under “Fleet”"


def write_pdf(path, pages):
    """Write each page's (x, y, text) items in order. Coordinates are points from the top left."""
    with PdfPages(path) as pdf:
        for items in pages:
            figure = Figure(figsize=(8, 10))
            for x, y, text in items:
                figure.text(x / 576, 1 - y / 720, text, fontsize=10)
            pdf.savefig(figure)
    return path


def test_pdf_paragraph_continues_over_page_break_and_footer(tmp_path, load_sentences):
    first_page = [
        (50, 600, "The harbour authority of Dunmere has ordered a complete inves-"),
        (50, 612, "tigation of the accident, and the inspectors who were sent by"),
        (280, 690, "Page 1"),
    ]
    second_page = [(50, 60, "Kessel will report in May. The ferry stays in port until then."), (280, 690, "Page 2")]

    sentences = load_sentences(write_pdf(tmp_path / "report.pdf", [first_page, second_page]))

    assert [(text, quote.page) for text, (_, quote) in sentences.items()] == [
        (
            "The harbour authority of Dunmere has ordered a complete investigation of the accident, and the "
            "inspectors who were sent by Kessel will report in May.",
            1,
        ),
        ("The ferry stays in port until then.", 2),
    ]


def test_pdf_table_keeps_header_over_page_break_and_wrapped_cell(tmp_path, load_sentences):
    def build_row(y, *cells):
        return [(x, y, cell) for x, cell in zip((50, 200, 350), cells, strict=False)]

    wrapped_row = [*build_row(614, "Otter", "Dunmere to"), (200, 626, "Kessel"), (350, 614, "45")]
    pages = [[*build_row(600, "Vessel", "Route", "Seats"), *wrapped_row], build_row(60, "Tern", "Orsk", "12")]

    sentences = load_sentences(write_pdf(tmp_path / "fleet.pdf", pages))

    assert {text: quote.page for text, (_, quote) in sentences.items()} == {
        "| Vessel: Otter | Route: Dunmere to Kessel | Seats: 45 |": 1,
        "| Vessel: Tern | Route: Orsk | Seats: 12 |": 2,
    }


def test_scanned_page_is_reported_and_later_pages_keep_their_numbers(fixtures, tmp_path, load_sentences):
    document = pypdfium2.PdfDocument(fixtures / "scanned.pdf")
    document.import_pages(pypdfium2.PdfDocument(fixtures / "handbook-libreoffice.pdf"))
    document.save(tmp_path / "mixed.pdf")

    assert "these pages are scanned, and were skipped: 1." in load_collection(tmp_path / "mixed.pdf").warnings[0]
    assert load_sentences(tmp_path / "mixed.pdf")[OTTER_ROW][1].page == 3


def test_docx_accepts_tracked_changes_and_includes_footnotes(fixtures, load_sentences):
    assert {text: quote.heading for text, (_, quote) in load_sentences(fixtures / "minutes.docx").items()} == {
        "A ticket costs twelve crowns.": "Fares",
        "Children travel free.": "Fares",
        "The hull is painted every spring.": "Repairs",
    }


def test_docx_repeats_merged_cells_and_omits_hidden_text(tmp_path, load_sentences):
    document = docx.Document()
    document.add_paragraph("The fleet is small.").add_run(" It is for sale.").font.hidden = True
    table = document.add_table(3, 2, style="Light List")
    for cell, text in zip(table._cells, ["Port", "Vessel", "Orsk", "Otter", "", "Tern"], strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    document.save(tmp_path / "ports.docx")

    assert list(load_sentences(tmp_path / "ports.docx")) == [
        "The fleet is small.",
        "| Port: Orsk | Vessel: Otter |",
        "| Port: Orsk | Vessel: Tern |",
    ]


def test_xlsx_row_has_header_title_and_row_number(fixtures, load_sentences):
    title, quote = load_sentences(fixtures / "fleet.xlsx")["| Vessel: Otter | Launched: 1988-09-30 | Seats: 45 |"]

    assert (title, quote.row, quote.line) == ("Fleet register (fleet)", 5, None)


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("csv", ";"), ("TSV", "\t")])
def test_delimited_row_is_one_sentence(suffix, delimiter, write_file, load_sentences):
    content = "Vessel,Notes\n\nOtter,Sold. Now a museum\nTern,\n".replace(",", delimiter)

    sentences = load_sentences(write_file(f"fleet.{suffix}", content))

    assert {text: quote.row for text, (_, quote) in sentences.items()} == {
        "| Vessel: Otter | Notes: Sold. Now a museum |": 3,
        "| Vessel: Tern |": 4,
    }


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<nav>Home</nav><script>x()</script><p hidden>No.</p><p>Yes &amp; more.<!-- no --></p>", ["Yes & more."]),
        ("<ul><li><a href='#a'>Contents</a></li><li>See <a href='#a'>this</a></li></ul>", ["- See this"]),
        ("<ol start=3><li><p>Cast off</p><li>Steer</ol>", ["3. Cast off", "4. Steer"]),
        ("<p>It holds 10<sup>3</sup> litres<br>Second line", ["It holds 10^3 litres", "Second line"]),
        ("<dl><dt>moor()</dt>\n<dd>\n<p>Ties up.</p></dd></dl>", ["moor(): Ties up."]),
        ("<pre>cast off\n  steer</pre>", ["cast off", "steer"]),
        ("<table><tr><th>Built<td>1931<tr><th>Seats<td>45</table>", ["| Built | 1931 |", "| Seats | 45 |"]),
        ("<table><tr><td><h1>Ferry</h1><td><p>One. Two.</table>", ["One.", "Two."]),
        (
            "<table><tr><th rowspan=2>Port<th colspan=2>Fare<tr><th>adult<th>child"
            "<tr><td rowspan=2>Orsk<td>12<td>0<tr><td>9<td>1</table>",
            ["| Port: Orsk | Fare adult: 12 | Fare child: 0 |", "| Port: Orsk | Fare adult: 9 | Fare child: 1 |"],
        ),
        ("<meta charset='koi8-r'><p>Паром идёт.".encode("koi8-r"), ["Паром идёт."]),
    ],
)
def test_html_sentences(markup, expected, write_file, load_sentences):
    assert list(load_sentences(write_file("page.html", markup))) == expected


MARKDOWN = """---
author: Oda
---
# Ferry

## Fleet

| Vessel | Seats |
|---|---|
| Otter | 45 |

1. Cast off, and keep a long-
   term course. Then moor.

> The hull was built in
> Kessel.

```sh
# not a heading
moor --fast. Wait
```

<table>
<tr><th>Port</th><th>Fare</th></tr>
<tr><td>Orsk</td><td>12</td></tr>
<tr><td>Vell</td><td>9</td></tr>
</table>

## Closed in winter
"""


def test_markdown_sentences_map_to_source_lines(write_file, load_sentences):
    sentences = load_sentences(write_file("notes.md", MARKDOWN))

    assert {text: (quote.text, quote.line, quote.column) for text, (_, quote) in sentences.items()} == {
        "author: Oda": ("author: Oda", 2, 1),
        "| Vessel: Otter | Seats: 45 |": ("| Otter | 45 |", 10, 1),
        "1. Cast off, and keep a long-term course.": ("1. Cast off, and keep a long-\n   term course.", 12, 1),
        "Then moor.": ("Then moor.", 13, 17),
        "The hull was built in Kessel.": ("> The hull was built in\n> Kessel.", 15, 1),
        "# not a heading": ("# not a heading", 19, 1),
        "moor --fast. Wait": ("moor --fast. Wait", 20, 1),
        "| Port: Orsk | Fare: 12 |": ("<tr><td>Orsk</td><td>12</td></tr>", 25, 1),
        "| Port: Vell | Fare: 9 |": ("<tr><td>Vell</td><td>9</td></tr>\n</table>", 26, 1),
        "Closed in winter": ("## Closed in winter", 29, 1),
    }
    assert sentences["Then moor."][0] == "Fleet (Ferry)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("     The ferry was built by\n     Oda Reinholt in 1931.", ["The ferry was built by Oda Reinholt in 1931."]),
        ("It needs main-\ntenance every year.", ["It needs maintenance every year."]),
        ("It is well-\nknown. A well-known boat.", ["It is well-known.", "A well-known boat."]),
        ("It runs Kessel-\nOrsk every day.", ["It runs Kessel-Orsk every day."]),
        ("Name: Otter\nBuilt: 1988\nSeats: 45", ["Name: Otter", "Built: 1988", "Seats: 45"]),
        ("[1]: Built in Kessel.", ["[1]: Built in Kessel."]),
    ],
)
def test_plain_text_sentences(text, expected, write_file, load_sentences):
    assert list(load_sentences(write_file("NOTES", text))) == expected


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    words=st.lists(st.sampled_from(["ferry", "Otter", "sails.", "the", "1931,", "Orsk."]), min_size=1, max_size=40),
    separators=st.lists(st.sampled_from([" ", " ", "  ", "\n", "\n   ", "\n\n"]), min_size=40, max_size=40),
    name=st.sampled_from(["a.txt", "a.md"]),
)
def test_quote_equals_sentence_apart_from_whitespace(words, separators, name, write_file, load_sentences):
    text = "".join(word + separator for word, separator in zip(words, separators, strict=False))

    for sentence, (_, quote) in load_sentences(write_file(name, text)).items():
        assert quote.text.split() == sentence.split()
        assert text[quote.start : quote.end] == quote.text


RST = """Ferry
=====

It was built by :ref:`Oda <oda>` in
``1931``. It still runs.

.. function:: moor(speed)

   Ties up.

   .. versionadded:: 2.1

Back in port.

.. code-block:: sh
   :linenos:

   moor --fast

====== =====
Vessel Seats
====== =====
Otter  45
====== =====

+------+------+
| Port | Fare |
+======+======+
| Orsk | 12   |
+------+------+

.. list-table::
   :header-rows: 1

   * - Day
     - Runs
   * - Sunday
     - 4
"""


def test_rst_sentences_map_to_source_lines(write_file, load_sentences):
    sentences = load_sentences(write_file("guide.rst", RST))

    assert {text: (quote.heading, quote.line) for text, (_, quote) in sentences.items()} == {
        "It was built by Oda in 1931.": ("Ferry", 4),
        "It still runs.": ("Ferry", 5),
        "function: moor(speed)": ("moor", 7),
        "Ties up.": ("moor", 9),
        "versionadded: 2.1": ("moor", 11),
        "Back in port.": ("Ferry", 13),
        "moor --fast": ("Ferry", 18),
        "| Vessel: Otter | Seats: 45 |": ("Ferry", 23),
        "| Port: Orsk | Fare: 12 |": ("Ferry", 29),
        "| Day: Sunday | Runs: 4 |": ("Ferry", 37),
    }


def test_referenced_files_and_urls_are_not_read(write_file, server, monkeypatch):
    requests = []
    monkeypatch.setattr("chat_server.Handler.do_GET", requests.append)
    secret = write_file("secret.csv", "swordfish,1")
    directives = f".. include:: {secret}\n\n.. csv-table::\n   :file: {secret}\n\n.. csv-table::\n   :url: {server.url}"
    markup = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{secret}">]><p>Text &x;</p><img src="{server.url}">'

    collection = load_collection([write_file("a.rst", f"Text.\n\n{directives}\n"), write_file("a.html", markup)])

    assert (len(collection.files), requests) == (2, [])
    assert not any("swordfish" in document.text for document in collection.documents)


def test_jsonl_corpus_keeps_rows_whole(write_file, load_sentences):
    rows = [{"id": 1, "title": "Otter", "text": "A boat.\n\n" * 300 + "Sold."}, {"id": 2, "text": "Untitled."}]
    path = write_file("corpus.jsonl", "\n".join(map(json.dumps, rows)))

    assert [(x.title, x.text) for x in load_collection(path).documents] == [
        ("Otter", rows[0]["text"]),
        ("", "Untitled."),
    ]
    assert load_sentences(path)["Sold."][1].location == f"{path}, row 1, under “Otter”"


def test_quote_in_long_indented_paragraph_has_exact_location(write_file, load_sentences):
    path = write_file(
        "log.txt", "".join(f"      Crossing {n} left Orsk on time, and the weather held.\n" for n in range(150))
    )

    quotes = [quote for _, quote in load_sentences(path).values()]

    assert [(quote.line, quote.column) for quote in quotes] == [(line, 7) for line in range(1, 151)]
    assert all(quote.text.endswith("held.") for quote in quotes)
