import json

import pytest
from click.testing import CliRunner
from stream_reader import create_reading_model

import claimcut
from claimcut.cli import main
from claimcut.errors import InputError
from claimcut.memory import MemoryFile, apply_correction, preview_correction
from claimcut.memory.patching import correct_collection

DOCUMENTS = {
    "Alak Works": "Alak Works is a family business. Alak Works was founded by Ada Roe.",
    "Ada Roe": "Ada Roe was born in Port Vell. Ada Roe studied at Dun College. The fee is 5 pounds.",
    "Hugo Lind": "Hugo Lind was born in East Moor. Hugo Lind studied at Fen School. The fee is 5 pounds.",
    "Belor Works": "Belor Works was founded by Hugo Lind.",
}
BIRTHPLACE = "In which town was the founder of Alak Works born?"
SCHOOL = "At which school did the founder of Alak Works study?"
OLD, NEW = "Alak Works was founded by Ada Roe.", "Alak Works was founded by Hugo Lind."


@pytest.fixture(autouse=True)
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "notes.md").write_text("".join(f"# {key}\n\n{text}\n\n" for key, text in DOCUMENTS.items()))
    return path


def ask(question, **options):
    return claimcut.ask(question, "notes.md", model=create_reading_model(), **{"memory": "memory.json"} | options)


def preview(old=OLD, new=NEW, **options):
    return preview_correction(old, new, "notes.md", memory="memory.json", author="the registry", **options)


def list_quotes(result):
    return [(quote.text, quote.file) for step in result.chain for quote in step.quotes]


def test_recalled_hop_saves_a_call_and_keeps_its_citation():
    ask(BIRTHPLACE)
    with_memory, without = ask(SCHOOL), ask(SCHOOL, memory=None)
    assert with_memory.spent.calls == without.spent.calls - 1
    assert (with_memory.answer, with_memory.status) == ("Dun College", "verified")
    assert list_quotes(with_memory) == list_quotes(without)


def test_record_is_never_a_second_run():
    assert ask(BIRTHPLACE).status == "verified"
    repeated = ask(BIRTHPLACE, n=1, k=1)
    assert (repeated.run_support, repeated.spent.calls) == (1, 1)
    model = create_reading_model(lambda message: '{"answer": null}')
    assert claimcut.ask(BIRTHPLACE, "notes.md", model=model, memory="memory.json").answer is None


def test_chain_with_a_gap_is_recalled_whole_and_is_never_verified(documents):
    documents.write_text(documents.read_text().replace(OLD, "Alak Works was set up by Ada Roe."))
    first, repeated = ask(BIRTHPLACE, k=1), ask(BIRTHPLACE, k=1)
    assert (repeated.answer, repeated.status, repeated.spent.calls) == (first.answer, "contested", 0)
    assert list_quotes(repeated) == list_quotes(first)


def test_alias_lets_another_wording_recall_a_hop():
    for question in (BIRTHPLACE, "Who founded Alak Works?", "Who founded Belor Works?"):
        ask(question)
    question = "At which school did the founder of Belor Works study?"
    assert ask(question).spent.calls == ask(question, memory=None).spent.calls - 1


@pytest.mark.parametrize("change", [lambda text: text.replace(OLD, NEW), lambda text: text + "Alak Works was sold."])
def test_record_falls_when_text_about_its_subject_changes(documents, change):
    ask(BIRTHPLACE)
    documents.write_text(change(documents.read_text()))
    with_memory, without = ask(SCHOOL), ask(SCHOOL, memory=None)
    assert (with_memory.answer, with_memory.spent.calls) == (without.answer, without.spent.calls)


def test_later_answers_cite_the_correction(documents):
    text = documents.read_text()
    assert ask(BIRTHPLACE).answer == "Port Vell"
    ask("Where was Ada Roe born?")
    previewed = preview("founded by Ada Roe", "founded by Hugo Lind")
    assert [fact.question for fact in previewed.lost_facts if fact.kind == "answer"] == [BIRTHPLACE]
    apply_correction(previewed)
    result = ask(BIRTHPLACE)
    assert result.answer == "East Moor" and OLD not in dict(list_quotes(result))
    assert dict(list_quotes(result))[NEW].startswith("correction 1 by the registry")
    result.write_html("page.html")
    assert documents.read_text() == text
    apply_correction(preview(NEW, OLD))
    assert ask(BIRTHPLACE).answer == "Port Vell"


def test_stale_preview_is_refused():
    previewed = preview()
    ask(BIRTHPLACE)
    with pytest.raises(InputError, match="changed since the preview"):
        apply_correction(previewed)
    assert not MemoryFile("memory.json").read_memory().corrections


def test_answer_with_other_support_is_kept():
    ask(BIRTHPLACE)
    with MemoryFile("memory.json").update_memory() as memory:
        key, fact = next(item for item in memory.records.items() if item[1].kind == "answer")
        other = (fact.derivations[0][0]._replace(text="Ada Roe of Port Vell set it up."),)
        memory.records[key] = fact.model_copy(update={"derivations": (*fact.derivations, other)})
    assert [one.answer for one in preview().kept_facts] == ["Port Vell"]
    apply_correction(preview())
    assert MemoryFile("memory.json").read_memory().records[key].derivations == (other,)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("The fee is 5 pounds.", "The fee is 6 pounds.", "in 2 sentences.*--title.*--all"),
        ("was born", "died", "in 2 sentences"),
        ("Alak Works closed.", "x", "No sentence.*The closest is"),
        (OLD, "Caf\udce9", "not valid UTF-8"),
        (OLD, OLD, "leaves the sentence"),
        (OLD, " ", "NEW must have"),
    ],
)
def test_ambiguous_or_empty_correction_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        preview(old, new)


def test_title_selects_one_of_equal_sentences():
    previewed = preview("5", "6", title="Hugo Lind")
    assert (previewed.correction.new, len(previewed.quotes)) == ("The fee is 6 pounds.", 1)


def read_corrected_text(*paths):
    corrections = MemoryFile("memory.json").read_memory().corrections
    collection = correct_collection(claimcut.load_collection(paths), corrections)
    return [document.titled_text for document in collection.documents], collection


@pytest.mark.parametrize(("options", "count"), [({"title": "Hugo Lind"}, 1), ({"everywhere": True}, 2)])
def test_correction_replaces_only_the_chosen_copies_in_place(options, count):
    apply_correction(preview("The fee is 5 pounds.", "The fee is 6 pounds", **options))
    texts, _ = read_corrected_text("notes.md")
    assert sum(text.endswith("The fee is 6 pounds.") for text in texts) == count and len(texts) == len(DOCUMENTS)


def test_correction_follows_a_renamed_file_and_reports_a_changed_sentence(documents):
    apply_correction(preview())
    text = documents.read_text()
    documents.with_name("renamed.md").write_text(text)
    assert NEW in read_corrected_text("renamed.md")[0][0]
    documents.write_text(text.replace("founded by Ada Roe", "founded in 1900 by Ada Roe"))
    assert "no longer applies" in read_corrected_text("notes.md")[1].warnings[0]


def test_quotes_after_a_correction_keep_their_location():
    apply_correction(preview("Port Vell", "a much longer name of a town"))
    assert ("Ada Roe studied at Dun College.", "notes.md") in list_quotes(ask(SCHOOL))


def test_corrected_row_loses_the_old_value_in_its_title(tmp_path):
    (tmp_path / "staff.csv").write_text("name,age,desk\nHugo Lind,30,30\nAda Roe,41,7\n")
    options = {"memory": "memory.json", "author": "the registry"}
    with pytest.raises(InputError, match="occurs twice"):
        preview_correction("30", "31", "staff.csv", **options)
    apply_correction(preview_correction("Hugo Lind", "Hugo Lund", "staff.csv", **options))
    assert "Lind" not in read_corrected_text("staff.csv")[0][0]


def test_graph_of_a_memory_file_evolves_with_validation_questions(tmp_path, monkeypatch):
    monkeypatch.setattr("claimcut.memory.session.REFINEMENT_INTERVAL", 2)
    (tmp_path / "validation.csv").write_text("question,answer\nWho founded Belor Works?,Hugo Lind\n")
    results = [ask(question, procedure=True, validation="validation.csv") for question in (BIRTHPLACE, SCHOOL)]
    [event] = MemoryFile("memory.json").read_memory().edits
    assert event.edit.operation == "delete" and not event.rejection and results[1].spent.calls == 4


def test_commands_preview_apply_and_show():
    ask(BIRTHPLACE)
    arguments = ["correct", OLD, NEW, "notes.md", "--memory", "memory.json", "--author", "the\x1b[2J registry"]
    declined = CliRunner().invoke(main, arguments, input="n\n")
    assert declined.exit_code == 1 and f"{BIRTHPLACE} → Port Vell" in declined.output
    assert "Port Vell" in CliRunner().invoke(main, ["memory", "memory.json"]).output
    assert CliRunner().invoke(main, [*arguments, "--yes"]).exit_code == 0
    shown = CliRunner().invoke(main, ["memory", "memory.json"], color=True).output
    assert NEW in shown and "retrieve -> answer" in shown and BIRTHPLACE not in shown and "\x1b" not in shown
    assert json.loads(CliRunner().invoke(main, ["memory", "memory.json", "--json"]).output)["version"] == 1


def test_damaged_memory_is_refused_before_any_call(tmp_path):
    (tmp_path / "memory.json").write_text("{")
    with pytest.raises(InputError, match="damaged"):
        claimcut.ask(BIRTHPLACE, "notes.md", model=create_reading_model(messages=(calls := [])), memory="memory.json")
    assert not calls
