"""CI runs the replay gate itself. These tests check that it fails on regressions."""

import pytest
import replay
from click.testing import CliRunner

from claimcut.graph_server.documents import DocumentIndex
from claimcut.solvers import prompts


@pytest.fixture
def run_gate(monkeypatch):
    monkeypatch.setattr(replay, "GATED", {"orchestrator": ("em",)})
    return lambda: CliRunner().invoke(replay.main, env={"GITHUB_STEP_SUMMARY": None}, catch_exceptions=False)


def test_broken_quote_check_fails_gate(run_gate, monkeypatch):
    assert run_gate().exit_code == 0, "The replay fails as it is. Run tests/support/replay.py to see why."
    monkeypatch.setattr(DocumentIndex, "locate_citation", lambda self, citation: None)
    result = run_gate()
    assert result.exit_code == 4
    assert "drop in accuracy" in result.stdout


def test_changed_prompt_is_reported_as_unrecorded(run_gate, monkeypatch):
    original = prompts.short_answer
    monkeypatch.setattr(replay, "GATED", {"single_shot": ("em",)})
    monkeypatch.setattr(prompts, "short_answer", lambda question, passages: original(f"{question} Be brief.", passages))
    result = run_gate()
    assert result.exit_code != 0
    assert "20 calls are not in the recording" in result.stderr
