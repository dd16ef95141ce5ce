import asyncio
import json
import shutil
from pathlib import Path

import pytest
from chat_server import Handler, error, prompt
from click.testing import CliRunner

import claimcut
from claimcut.cli import main

VALLEY = Path(__file__).parents[3] / "examples" / "valley"
QUESTION = "Where was Mara Voss born?"

pytestmark = pytest.mark.usefixtures("valley_server")


def run_ask(*arguments, **options):
    return CliRunner().invoke(main, ["ask", *map(str, arguments)], **options)


def test_collection_is_loaded_and_indexed_once(tmp_path):
    collection = claimcut.load_collection(shutil.copytree(VALLEY, tmp_path / "valley"))
    index = collection.index
    shutil.rmtree(tmp_path / "valley")

    async def solve_both():
        claim = "Mara Voss was born in Tarnby."
        return await asyncio.gather(
            claimcut.ask_async(QUESTION, collection), claimcut.verify_claim_async(claim, collection)
        )

    assert [result.answer for result in asyncio.run(solve_both())] == ["Tarnby", "supported"]
    assert collection.index is index


@pytest.mark.parametrize("keeps_log", [False, True])
def test_synchronous_function_works_inside_running_loop(keeps_log, tmp_path):
    async def call_ask():
        return claimcut.ask(QUESTION, VALLEY, **{"log_dir": str(tmp_path)} if keeps_log else {})

    assert asyncio.run(call_ask()).answer == "Tarnby"


def test_persistent_connections_are_not_shared_between_loops(valley_server, monkeypatch):
    def send_with_length(handler, response):
        body = json.dumps(response.body).encode()
        handler.send_response(response.status)
        handler.send_header("Content-Type", "application/json")
        handler.send_header("Content-Length", str(len(body)))
        handler.end_headers()
        handler.wfile.write(body)

    monkeypatch.setattr(Handler, "protocol_version", "HTTP/1.1")
    monkeypatch.setattr(Handler, "send", send_with_length)
    valley_server.block_on_close = False

    results = [claimcut.ask(QUESTION, VALLEY), *(asyncio.run(claimcut.ask_async(QUESTION, VALLEY)) for _ in range(2))]

    assert [result.answer for result in results] == ["Tarnby"] * 3
    assert len(valley_server.requests) == sum(result.spent.calls for result in results)


def test_question_file_gives_json_lines_in_order_and_pages(tmp_path):
    questions = [QUESTION, *(f"Who is the mayor of district {number}?" for number in range(5))]
    (tmp_path / "questions.txt").write_text("\n\n".join(questions))

    result = run_ask("--questions", tmp_path / "questions.txt", VALLEY, "--json", "--html", tmp_path / "pages")

    outputs = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(output["id"], output["question"]) for output in outputs] == [
        (str(n), x) for n, x in enumerate(questions, 1)
    ]
    assert outputs[0]["answer"] == "Tarnby"
    assert "6/6" in result.stderr
    assert questions[5] in (tmp_path / "pages" / "6.html").read_text()


def test_question_file_and_earlier_page_are_not_read_as_documents(tmp_path, valley_server):
    directory = shutil.copytree(VALLEY, tmp_path / "valley")
    claimcut.ask(f"{QUESTION} (swordfish)", directory).write_html(directory / "answer.html")
    (directory / "questions.csv").write_text(f"ID;Question;Answer\nq7;{QUESTION};swordfish\n")
    valley_server.requests.clear()

    result = run_ask("--questions", directory / "questions.csv", directory, "--context", "full")

    assert result.stdout.startswith(f"[q7] {QUESTION}\nTarnby\n")
    assert not any("swordfish" in prompt(request) for request in valley_server.requests)


def test_invalid_question_is_reported_before_any_call(tmp_path, valley_server):
    (tmp_path / "questions.txt").write_text(f"{QUESTION}\n{'Why? ' * 3000}")

    result = run_ask("--questions", tmp_path / "questions.txt", VALLEY)

    assert (result.exit_code, valley_server.requests) == (2, [])
    assert "question 2: The question is longer" in result.stderr


def test_endpoint_error_ends_question_file(tmp_path, valley_server):
    (tmp_path / "questions.txt").write_text(f"{QUESTION}\n" * 50)
    valley_server.reply = error(401, "Incorrect API key provided.")

    result = run_ask("--questions", tmp_path / "questions.txt", VALLEY)

    assert (result.exit_code, result.stdout) == (1, "")
    assert len(valley_server.requests) < 20


def test_interactive_mode_answers_each_line_and_survives_invalid_one():
    result = run_ask("-i", VALLEY, input=f"{QUESTION}\n\n{'Why? ' * 3000}\n{QUESTION}\n")

    assert (result.exit_code, result.stdout.splitlines().count("Tarnby")) == (0, 2)
    assert "longer than the limit" in result.stderr
