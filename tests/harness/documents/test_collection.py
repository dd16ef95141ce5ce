import shutil
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from claimcut.documents.collection import load_collection
from claimcut.errors import InputError


def test_unreadable_files_are_named_with_cause_and_others_are_read(fixtures, tmp_path, write_file, caplog):
    for name in ("encrypted.pdf", "scanned.pdf", "handbook.docx"):
        shutil.copy(fixtures / name, tmp_path)
    for name in ("handbook-chromium.pdf", "minutes.docx", "fleet.xlsx"):
        write_file(name, (fixtures / name).read_bytes()[:2000])
    write_file("locked.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
    write_file("empty.md", "")
    write_file("deep.html", "<div>" * 5000 + "Text.")

    collection = load_collection(tmp_path)

    causes = dict(warning.removeprefix(f"{tmp_path}/").split(": ", 1) for warning in collection.warnings)
    expected = {
        "encrypted.pdf": "encrypted",
        "scanned.pdf": "scanned",
        "locked.docx": "encrypted",
        "empty.md": "no text",
    }
    expected |= dict.fromkeys(("handbook-chromium.pdf", "minutes.docx", "deep.html"), "damaged")
    expected["fleet.xlsx"] = "not a valid xlsx"
    assert causes.keys() == expected.keys()
    assert all(expected[name] in cause for name, cause in causes.items()), causes
    assert [file.name for file in collection.files] == [str(tmp_path / "handbook.docx")]
    assert caplog.messages == collection.warnings


def test_error_has_cause_if_no_file_is_readable(fixtures):
    with pytest.raises(InputError, match=r"scanned\.pdf: scanned"):
        load_collection(fixtures / "scanned.pdf")


@pytest.mark.parametrize("name", ["minutes.docx", "fleet.xlsx"])
def test_archive_over_unpacked_limit_is_refused(name, fixtures, tmp_path):
    with ZipFile(shutil.copy(fixtures / name, tmp_path), "a", ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", " ")
        archive.getinfo("padding.xml").file_size = 2**30

    with pytest.raises(InputError, match="unpacks to more than the limit"):
        load_collection(tmp_path / name)


def test_text_over_size_limit_is_refused_before_reading(tmp_path):
    with (tmp_path / "large.txt").open("wb") as file:
        file.truncate(100_000_001)

    with pytest.raises(InputError, match="exceed the limit of 100,000,000 bytes"):
        load_collection(tmp_path)


def test_extracted_text_counts_towards_limit(fixtures, monkeypatch):
    monkeypatch.setattr("claimcut.documents.collection.MAX_TOTAL_CHARACTERS", 600)

    assert load_collection(fixtures / "handbook.docx").documents
    with pytest.raises(InputError, match="exceed the limit"):
        load_collection([fixtures / "handbook.docx", fixtures / "handbook-chromium.pdf"])


def test_directory_skips_secrets_programs_and_other_formats(tmp_path, write_file):
    for name in ("LICENSE", "LGPL-2.1", "credentials", "id_ed25519", "questions.jsonl", "app.py", "~$draft.docx"):
        write_file(name, "Some text.")
    write_file("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----")
    write_file("program", b"\x7fELF\0\0")

    collection = load_collection(tmp_path)

    assert [file.name for file in collection.files] == [str(tmp_path / "LGPL-2.1"), str(tmp_path / "LICENSE")]
    assert "skipped 'app.py', 'credentials', 'deploy' and 3 more" in collection.warnings[0]


def test_recurring_heading_follows_its_parent_in_title(write_file):
    path = write_file("ships.md", "# Otter\n## History\nSold.\n# Tern\n## History\nLost.\n## Crew\nTwo.")

    assert [x.title for x in load_collection(path).documents] == ["Otter (History)", "Tern (History)", "Crew (Tern)"]


def test_long_section_is_split_and_each_part_keeps_heading(write_file):
    rows = "".join(f"| {number} | {number * 2} |\n" for number in range(200))
    path = write_file("ships.md", f"# Fleet\n\nAll hulls:\n\n| Hull | Seats |\n|---|---|\n{rows}\nThe list ends here.")

    documents = load_collection(path).documents

    assert {document.title for document in documents} == {"Fleet (ships)"}
    assert documents[0].text.startswith("All hulls:\n\n| Hull: 0 | Seats: 0 |\n\n| Hull: 1 |")
    assert documents[-1].text == "The list ends here."
    assert max(len(document.text) for document in documents) < 800
    assert sum(document.text.count("| Hull: ") for document in documents) == 200


def test_named_row_is_document_with_its_name_in_title(write_file):
    path = write_file("fleet.csv", "Hull,Kind,Name\n1,ferry,Otter\n2,ferry,Tern\n")

    assert [(document.title, document.text) for document in load_collection(path).documents] == [
        ("Otter (fleet)", "| Hull: 1 | Kind: ferry | Name: Otter |"),
        ("Tern (fleet)", "| Hull: 2 | Kind: ferry | Name: Tern |"),
    ]
