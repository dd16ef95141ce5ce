import json
from itertools import cycle
from pathlib import Path

import pytest
from chat_server import error
from click.testing import CliRunner
from scripted import scripted
from solving import says

import claimcut
from claimcut.cli import main
from claimcut.errors import InputError

EXAMPLES = Path(__file__).parents[3] / "examples"
QUESTION = "Where was the founder of Halden Labs born?"
SHORT_SETTINGS = {"context": "routes", "reply": "short"}


@pytest.fixture
def run_command(valley_server):
    options = ["--model-base-url", valley_server.url, "--context", "routes", "--reply", "short"]
    return lambda *arguments: CliRunner().invoke(main, [*map(str, arguments), *options])


def test_quote_offsets_match_source_file(valley_server):
    result = claimcut.ask(QUESTION, EXAMPLES / "valley", **SHORT_SETTINGS)

    quotes = [quote for link in result.chain for quote in link.quotes]
    assert (result.answer, result.status) == ("Tarnby", "verified")
    assert [name in quote.text for name, quote in zip(("founded", "Tarnby"), quotes, strict=False)] == [True, True]
    for quote in quotes:
        text = Path(quote.file).read_text()
        assert text[quote.start : quote.end] == quote.text
        assert text.splitlines()[quote.line - 1][quote.column - 1 :].startswith(quote.text)


def test_command_prints_progress_chain_and_cost(run_command):
    result = run_command("ask", QUESTION, EXAMPLES / "valley")

    assert result.stdout.startswith("Tarnby\n")
    assert all(part in result.stdout for part in ("companies.md:5:", "Weakest link:", "verified", "price unknown"))
    assert "Asking" in result.stderr


def test_task_file_with_json_output(run_command):
    answer = json.loads(run_command("ask", "--task", EXAMPLES / "task.json", "--json").stdout)

    assert (answer["answer"], answer["status"], answer["width"]) == ("Tarnby", "verified", 1)


def test_ungrounded_answer_is_declined(run_command, server):
    server.reply = says("Atlantis")

    assert run_command("ask", QUESTION, EXAMPLES / "valley").stdout.startswith("No source-backed answer\n")


def test_invalid_api_key_exits_with_error(run_command, server):
    server.reply = error(401, "Incorrect API key provided.")

    result = run_command("ask", QUESTION, EXAMPLES / "valley")

    assert (result.exit_code, result.stdout) == (1, "")
    assert "Check the API key" in result.stderr


def test_call_budget_is_enforced_and_reported(run_command, server):
    result = run_command("ask", QUESTION, EXAMPLES / "valley", "--budget-calls", 2)

    assert len(server.requests) == 2
    assert result.stdout.startswith("Tarnby\n")
    assert "Stopped:" in result.stdout


def test_page_escapes_document_markup(run_command, tmp_path):
    (tmp_path / "a.txt").write_text("Mara Voss was born in Tarnby <script>alert(1)</script> in 1950.")

    run_command("ask", "Where was Mara Voss born?", tmp_path / "a.txt", "--html", tmp_path / "a.html")

    page = (tmp_path / "a.html").read_text()
    assert "<mark" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_page_does_not_overwrite_other_files(run_command, server, tmp_path):
    (tmp_path / "notes.md").write_text("Mara Voss was born in Tarnby.")

    result = run_command("ask", QUESTION, tmp_path / "notes.md", "--html", tmp_path / "notes.md")

    assert (result.exit_code, server.requests) == (2, [])
    assert (tmp_path / "notes.md").read_text() == "Mara Voss was born in Tarnby."


def test_hidden_files_and_external_symlinks_are_not_sent(tmp_path):
    directory, calls = tmp_path / "notes", []
    directory.mkdir()
    (directory / "a.txt").write_text("Mara Voss was born in Tarnby.")
    for secret in (directory / ".hidden.txt", tmp_path / "outside.txt"):
        secret.write_text("Mara Voss has the password swordfish.")
    (directory / "link.txt").symlink_to(tmp_path / "outside.txt")

    claimcut.ask(
        "Where was Mara Voss born?", directory, model=scripted(says("Tarnby"), calls), context="full", reply="short"
    )

    assert calls
    assert not any("swordfish" in text for text, _ in calls)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"question": " ", "texts": ["A text."]}, "question is empty"),
        ({"question": "Who?"}, "No documents"),
        ({"question": "Who?", "files": "absent.md"}, "absent.md: no such file"),
        ({"question": "Who?", "texts": [" "]}, "hold no text"),
    ],
)
def test_invalid_input_raises_input_error(arguments, message):
    with pytest.raises(InputError, match=message):
        claimcut.ask(**arguments, model=scripted("unused"))


def test_verify_width_counts_independent_sources(run_command, server):
    server.reply = says("yes")

    result = json.loads(run_command("verify", "Mara Voss was born in Tarnby.", EXAMPLES / "valley", "--json").stdout)

    assert (result["verdict"], result["width"]) == ("supported", 2)


def test_declined_answer_shows_best_guess(run_command, server):
    server.reply = says("Atlantis")

    assert "Best guess:   Atlantis" in run_command("ask", QUESTION, EXAMPLES / "valley").stdout


def test_page_highlights_pdf_quote_with_its_page(run_command, server, tmp_path):
    server.reply = says("Oda Reinholt")
    pdf_path = Path(__file__).parents[1] / "documents" / "fixtures" / "handbook-chromium.pdf"

    result = run_command("ask", "Who built the Dunmere ferry?", pdf_path, "--html", tmp_path / "a.html")

    page = (tmp_path / "a.html").read_text()
    assert "handbook-chromium.pdf, page 1, under “History”" in result.stdout
    assert "page 1, under “History”" in page
    assert "had washed away.</mark> It carried mail" in page


@pytest.mark.parametrize("is_server_error", [False, True])
def test_terminal_escape_codes_are_not_printed(is_server_error, run_command, server, tmp_path, monkeypatch):
    monkeypatch.setattr("logging.root.handlers", [])
    escape = "\x1b]0;TITLE\x07\x9b2J"
    (tmp_path / f"a{escape}.txt").write_text(f"Mara Voss was born in Tarnby {escape} in 1950.")
    (tmp_path / f"b{escape}.pdf").write_text("Damaged.")
    server.reply = error(401, f"Bad key {escape}") if is_server_error else says(f"Tarnby {escape}")

    output = run_command("ask", "Where was Mara Voss born?", tmp_path).output

    assert output.count("TITLE") >= 2
    assert not set(output) & set("\x1b\x07\x9b")


def test_conflicting_sources_are_both_quoted(run_command, server, tmp_path):
    (tmp_path / "a.txt").write_text("Mara Voss was born in Tarnby.")
    (tmp_path / "b.txt").write_text("Mara Voss was born in Kessel.")
    answers = cycle(["Tarnby", "Kessel"])
    server.reply = lambda request: says(next(answers))

    output = run_command("ask", "Where was Mara Voss born?", tmp_path, "--html", tmp_path / "a.html").stdout

    for text in (output, (tmp_path / "a.html").read_text()):
        assert all(part in text for part in ("Conflicting", "born in Tarnby.", "born in Kessel.", "a.txt", "b.txt"))
    assert "verified" not in output


def test_confidence_is_shown_and_printed(run_command):
    output = json.loads(run_command("ask", QUESTION, EXAMPLES / "valley", "--json").stdout)

    assert 0 < output["confidence"] <= 1
    assert f"Confidence:   {output['confidence']:.2f}" in run_command("ask", QUESTION, EXAMPLES / "valley").stdout


@pytest.mark.parametrize("subcommand", ["ask", "verify"])
def test_missing_calibration_file_is_reported_before_any_call(subcommand, run_command, server):
    result = run_command(subcommand, QUESTION, EXAMPLES / "valley", "--calibration", "absent.json")

    assert (result.exit_code, server.requests) == (2, [])
    assert "absent.json" in result.stderr
