"""xlsx files, written by openpyxl."""

import datetime
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from claimcut.data import load_questions, read_tables
from claimcut.errors import InputError

HEADER = ["Question", "Context", "Answer"]


def create_workbook(**sheets):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


@pytest.fixture
def save(tmp_path):
    def save(workbook):
        workbook.save(tmp_path / "q.xlsx")
        return tmp_path / "q.xlsx"

    return save


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (1994, "General", "1994"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "General", "0.0000001"),
        (0.183, "0.0%", "18.3%"),
        (0.5, "0%", "50%"),
        (5, '0"%"', "5"),
        (7, "000", "007"),
        ("007", "@", "007"),
        (True, "General", "TRUE"),
        (datetime.date(1987, 3, 4), "yyyy-mm-dd", "1987-03-04"),
        (datetime.time(10, 30), "hh:mm", "10:30"),
    ],
)
def test_cell_values_become_text(save, value, number_format, expected):
    workbook = create_workbook(Data=[["Draft 2"], [], [None, *HEADER], [None, "Q?", "D.", value]])
    workbook["Data"]["D4"].number_format = number_format
    [question] = load_questions(save(workbook))
    assert question.answers == (expected,)


def test_merged_document_cell_applies_to_each_row(save):
    workbook = create_workbook(Data=[HEADER, ["Q?", "D.", "A"], ["R?", None, "B"]])
    workbook["Data"].merge_cells("B2:B3")
    assert [question.documents[0].text for question in load_questions(save(workbook))] == ["D.", "D."]


def test_sheet_with_header_is_selected_and_ambiguity_is_rejected(save, caplog):
    workbook = create_workbook(Notes=[["Read me"]], Old=[HEADER, ["Q?", "D.", "A"]], New=[HEADER, ["Q?", "D.", "B"]])
    with pytest.raises(InputError, match=r"\['Old', 'New'\] each have a header"):
        load_questions(save(workbook))
    workbook["Old"].sheet_state = "hidden"
    assert [question.answers for question in load_questions(save(workbook))] == [("B",)]
    assert "not ['Notes']" in caplog.text


def test_error_names_spreadsheet_row(save):
    with pytest.raises(InputError, match="row 4, field 'Answer': empty"):
        load_questions(save(create_workbook(Data=[[], HEADER, [], ["Q?", "D."]])))


def test_read_tables_returns_each_sheet_with_row_numbers(save):
    [table] = read_tables(save(create_workbook(Empty=[], Fees=[["Fees"], [], ["Town", "Fee"], ["Oslo", 30]])))
    assert (table.sheet, table.header, table.rows) == ("Fees", (3, ["Town", "Fee"]), [(4, ["Oslo", "30"])])


def test_distant_cell_is_rejected_before_allocation(save):
    workbook = create_workbook(Data=[HEADER])
    workbook["Data"]["ZZ20000"] = "x"
    with pytest.raises(InputError, match="20,000 rows by 702 columns is more than the limit"):
        read_tables(save(workbook))


def test_archive_over_size_limit_is_rejected(tmp_path):
    with ZipFile(tmp_path / "q.xlsx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = 300_000_000
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        load_questions(tmp_path / "q.xlsx")
