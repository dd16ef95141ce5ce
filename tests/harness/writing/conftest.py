import json
import shutil
from pathlib import Path

import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from claimcut.writing.review import REVIEWERS

BRIEF = {
    "title": "Halden Labs",
    "type": "briefing",
    "audience": "a councillor",
    "goal": "What does Halden Labs make?",
    "required_topics": ["Who founded Halden Labs?"],
}


class ReportModel:
    """Plays every role. A test replaces the entries of `replies`, each of which maps the last message to a reply."""

    def __init__(self):
        self.calls = []
        self.replies = {
            "planner": lambda message: "no plan",
            "research": lambda message: json.dumps({"answer": "Mara Voss" if "Who founded" in message else None}),
            "writer": self.copy_first_passage,
            "reviser": self.copy_first_passage,
            "reviewer": self.find_planted_fault,
        }
        self.model = get_model("mockllm/SmolLM2", custom_outputs=self._respond)

    @staticmethod
    def copy_first_passage(message):
        return message.split("\n\n")[0].partition(": ")[2]

    @staticmethod
    def find_planted_fault(message):
        fault = next((one.planted_fault for one in REVIEWERS if one.planted_fault in message), None)
        return json.dumps({"severity": "error" if fault else "none", "quote": fault, "problem": fault and "planted"})

    def _respond(self, messages, tools, tool_choice, config):
        system, message = messages[0].text, messages[-1].text
        roles = {"Plan a report": "planner", "You review": "reviewer", "Answer in two": "writer"}
        role = next((role for start, role in roles.items() if system.startswith(start)), "research")
        role = "reviser" if "was rejected" in message else role
        self.calls.append(role)
        output = self.replies[role](message)
        output = ModelOutput.from_content("model", output) if isinstance(output, str) else output
        output.usage = ModelUsage(input_tokens=(count := len(str(messages))), output_tokens=9, total_tokens=count + 9)
        return output


@pytest.fixture
def scripted_roles():
    return ReportModel()


@pytest.fixture
def brief(tmp_path, monkeypatch):
    """The fields of a brief, in a working directory that has the example documents in `valley`."""
    shutil.copytree(Path(__file__).parents[3] / "examples/valley", tmp_path / "valley")
    monkeypatch.chdir(tmp_path)
    return dict(BRIEF)
