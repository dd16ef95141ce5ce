import json
import re
from hashlib import sha256
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai.model import ModelOutput

import claimcut
from claimcut.cli import main
from claimcut.errors import InputError
from claimcut.writing.brief import load_brief
from claimcut.writing.calls import WritingError
from claimcut.writing.outline import REQUIRED_SECTIONS

INVENTED = "Halden Labs won the Nobel Prize in 2011. It owns 900 satellites."
TRUNCATED = ModelOutput.from_content("model", "Halden", stop_reason="max_tokens")


@pytest.fixture
def write(brief, scripted_roles):
    return lambda **options: claimcut.write_report(brief, "valley", "out", model=scripted_roles.model, **options)


@pytest.fixture
def run_write(brief, scripted_roles, monkeypatch):
    monkeypatch.setattr("claimcut.api.reports.select_model", lambda name: scripted_roles.model)
    Path("brief.json").write_text(json.dumps(brief))
    return lambda *options: CliRunner().invoke(main, ["write", "brief.json", ".", "--out", "out", *options])


def read_manifest():
    return json.loads(Path("out/manifest.json").read_text())


@pytest.mark.parametrize("report_type", REQUIRED_SECTIONS)
def test_report_of_each_type_passes_and_lints_clean(write, brief, report_type):
    brief["type"] = report_type
    report = write()
    assert report.quality.has_passed and all(review.has_weight for review in report.quality.reviews)
    assert re.search(r"founded by Mara Voss in 1987.*\[\^\d+\]", report.markdown)
    assert claimcut.lint_report("out/report.md", "valley", brief=brief) == report.quality.lint == []
    page = Path("out/report.html").read_text()
    assert set(re.findall('href="#(source\\d+)"', page)) == set(re.findall('<mark id="(\\w+)"', page)) != set()


def test_manifest_hashes_every_file(write):
    write()
    files = {path.name: sha256(path.read_bytes()).hexdigest() for path in Path("out").glob("[!.]*")}
    del files["manifest.json"]
    assert read_manifest()["files"] == files and read_manifest()["status"] == "passed" and len(files) == 9


def test_inventing_model_exits_4_with_report_and_faults(run_write, scripted_roles):
    scripted_roles.replies["writer"] = scripted_roles.replies["reviser"] = lambda message: INVENTED
    result = run_write()
    assert result.exit_code == 4 and "error unsupported" in result.output and "Estimate for" in result.output
    assert "Nobel" in Path("out/report.md").read_text() and "2011" in Path("out/quality.md").read_text()
    assert read_manifest()["status"] == "rejected" and "reviser" in scripted_roles.calls


def test_revision_mends_a_draft_and_is_reviewed_again(write, scripted_roles):
    scripted_roles.replies["writer"] = lambda message: INVENTED
    report = write()
    assert report.quality.has_passed and "Nobel" not in report.markdown and scripted_roles.calls[-1] == "reviewer"


def test_one_unsupported_sentence_is_left_out_and_listed(write, scripted_roles):
    scripted_roles.replies["writer"] = lambda text: f"{scripted_roles.copy_first_passage(text)} It owns 900 satellites."
    assert "satellites" not in write().markdown and "satellites" in Path("out/quality.md").read_text()


@pytest.mark.parametrize("role", ["writer", "reviewer", "reviser"])
def test_failed_role_is_an_error_and_no_earlier_report_stands(write, brief, scripted_roles, role):
    earlier = write().markdown
    brief["audience"] = "an auditor"
    scripted_roles.replies["writer"] = lambda message: INVENTED
    scripted_roles.replies[role] = lambda message: TRUNCATED
    with pytest.raises(WritingError, match="failed"):
        write()
    assert read_manifest()["status"] == "failed" and not Path("out/report.md").exists()
    assert Path("out/previous/1/report.md").read_text() == earlier


def test_failed_review_can_be_recorded_as_a_blocker(write, scripted_roles):
    scripted_roles.replies["reviewer"] = lambda message: "Looks good to me."
    quality = write(record_failed_review=True).quality
    assert not quality.has_passed and {finding.severity for finding in quality.findings} == {"blocker"}


@pytest.mark.parametrize("severity", ["none", "blocker"])
def test_reviewer_with_a_constant_verdict_has_no_weight(write, scripted_roles, severity):
    scripted_roles.replies["reviewer"] = lambda text: json.dumps({"severity": severity, "quote": text, "problem": "x"})
    quality = write().quality
    assert quality.has_passed and not any(review.has_weight for review in quality.reviews)


def test_reviewer_with_weight_can_fail_the_gate(write, scripted_roles):
    objection = json.dumps({"severity": "error", "quote": "founded by Mara Voss", "problem": "It is unclear."})
    find_planted_fault = scripted_roles.find_planted_fault
    scripted_roles.replies["reviewer"] = lambda text: objection if "Halden" in text else find_planted_fault(text)
    quality = write(max_revisions=1).quality
    assert not quality.has_passed and "reviser" in scripted_roles.calls and quality.findings[0].line


def test_budget_is_kept_and_a_resumed_run_pays_nothing_twice(write, brief, scripted_roles):
    with pytest.raises(WritingError, match="budget of 12"):
        write(budget_calls=12)
    assert len(scripted_roles.calls) == 12
    with Path("out/replies.jsonl").open("a") as file:
        file.write('{"request": "cut short by a ki')
    report = write()
    assert report.reused_calls == 12 and len(scripted_roles.calls) == report.spent.calls
    assert write().markdown == report.markdown and len(scripted_roles.calls) == report.spent.calls


def test_earlier_report_and_brief_are_not_sources(run_write, scripted_roles):
    assert run_write().exit_code == run_write().exit_code == 0
    assert all(one["file"].startswith("valley") for one in json.loads(Path("out/sources.json").read_text()))


def test_foreign_directory_is_never_written(write, scripted_roles):
    Path("out").mkdir()
    Path("out/report.md").write_text("mine")
    with pytest.raises(InputError, match="did not make it"):
        write()
    assert [path.read_text() for path in Path("out").iterdir()] == ["mine"] and not scripted_roles.calls


def test_question_words_joined_to_another_sentence_give_way_to_the_source(write, brief, scripted_roles):
    brief["goal"] = "Who sold Halden Labs?"
    text = "Halden Labs was sold and founded by Mara Voss in 1987, and now employs 140 people."
    scripted_roles.replies["writer"] = lambda message: text
    summary = write().markdown.partition("## Background")[0]
    assert "sold" not in summary and "It was founded by Mara Voss" in summary


def test_comparison_names_the_file_of_each_sentence(write, brief):
    brief |= {"type": "comparison", "goal": "How long is the warranty?", "required_topics": []}
    Path("valley/basic_plan.txt").write_text("The warranty lasts for 2 years.")
    Path("valley/premium_plan.txt").write_text("The warranty lasts for 5 years.")
    assert "basic plan: The warranty lasts for 2 years." in write().markdown


def test_unusable_reply_is_asked_again_on_resume(write, scripted_roles):
    scripted_roles.replies["reviewer"] = lambda message: "Looks good."
    with pytest.raises(WritingError):
        write()
    scripted_roles.replies["reviewer"] = scripted_roles.find_planted_fault
    assert write().quality.has_passed


def test_blocker_without_a_quote_still_blocks(write, scripted_roles):
    objection, find_planted_fault = '{"severity": "blocker", "quote": null}', scripted_roles.find_planted_fault
    scripted_roles.replies["reviewer"] = lambda text: objection if "Halden" in text else find_planted_fault(text)
    assert not write().quality.has_passed


def test_unanswered_goal_fails_the_gate(write, brief):
    brief["goal"] = "What is the quarterly dividend?"
    assert [finding.rule for finding in write().quality.findings] == ["goal-open"]


def test_pronoun_is_not_left_to_refer_to_another_subject(write, brief, scripted_roles):
    brief["goal"] = "Who founded Halden Labs and Halden Freight?"
    text = "Halden Labs makes sensors for river gauges. It was founded by Tomas Brandt in 1962."
    scripted_roles.replies["writer"] = lambda message: text
    assert "Halden Freight: It was founded by Tomas Brandt" in write().markdown


def build_plan(**changes):
    entries = {one.id: {"question": f"What is the {one.id}?"} for one in REQUIRED_SECTIONS["briefing"]} | changes
    return {key: value for key, value in entries.items() if value}


@pytest.mark.parametrize(
    "plan",
    [
        json.dumps(build_plan(risks=None)),
        json.dumps(build_plan(type={"question": "how-to?"})),
        json.dumps(dict(reversed(build_plan().items()))),
        json.dumps(build_plan(risks={"question": "Why?", "source": "secret.md"})),
        json.dumps(build_plan())[:-1] + ', "risks": {"question": "Why?"}}',
    ],
)
def test_plan_that_breaks_the_contract_gives_the_fixed_outline(write, scripted_roles, plan):
    scripted_roles.replies["planner"] = lambda message: plan
    report = write(outline_only=True)
    assert "fixed outline" in report.warnings[0] and "Halden Labs" in report.outline[1].question
    assert scripted_roles.calls == ["planner"] and report.markdown is None


def test_valid_plan_refines_titles_questions_and_sources(write, scripted_roles):
    plan = build_plan(background={"question": "Where?", "subtitle": "The founders", "source": "source1"})
    scripted_roles.replies["planner"] = lambda message: json.dumps(plan)
    section = write(outline_only=True).outline[1]
    assert (section.title, section.question) == ("Background: The founders", "Where?")
    assert section.sources == ("valley/companies.md",)


def test_open_topic_advice_and_key_message_are_set_apart(write, brief, scripted_roles):
    brief |= {"required_topics": ["What is the quarterly dividend?"], "key_message": "Halden Labs employs 999 people."}
    Path("valley/risks.md").write_text("Halden Labs cannot ship gauges in winter.")
    scripted_roles.replies["writer"] = lambda text: f"{scripted_roles.copy_first_passage(text)} Advice: Order early."
    report = write()
    assert "> **Open:** No passage was found for this question: What is the quarterly dividend?" in report.markdown
    assert report.markdown.count("Order early") == 1 and "> **Advice (the writer's own):** Order" in report.markdown
    assert "the sources do not confirm it" in report.markdown and report.quality.has_passed


def test_commands_are_copied_with_a_warning_and_text_stays_text(write, brief):
    steps = "To reset Halden Labs gauges, delete the <b>cache</b> & `logs[1]`:\n\n"
    steps += "```sh\nrm -rf /var/gauge\n  more\n```\n```\nok\n```"
    Path("valley/reset.md").write_text(f"# Reset\n\n{steps}")
    brief |= {"type": "how-to", "title": "<script>alert(1)</script> ![x](http://example.org/x)"}
    brief["required_topics"] = ["reset gauges"]
    brief["goal"] = "Reset the gauges"
    report, page = write(), Path("out/report.html").read_text()
    assert (
        re.search(r"Warning:.*\n\n```\nrm -rf /var/gauge\n  more\n```", report.markdown) and report.quality.has_passed
    )
    assert "<script" not in page and "<img" not in page and "<b>cache" not in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\ntype: essay\naudience: B\ngoal: C", "'type'.*'how-to'"),
        ("title: A\ntype: how-to\naudiance: B\ngoal: C", "'audience' is missing.*rename it to audience"),
        ("title: A\ntitle: B", "occurs twice"),
        ("title: A: B", "Quote any value"),
        ("- a list", "expected fields"),
        ("title: A\ntype: how-to\naudience: B\ngoal: C\nrequired_topics: [{a: b}]", "'required_topics' must be text"),
        ("title: A\ntype: how-to\naudience: B\ngoal: C\nrequired_topics: x\nout_of_scope: X", "also excludes"),
    ],
)
def test_bad_brief_is_refused_before_any_call(run_write, scripted_roles, text, message):
    Path("brief.json").write_text(text)
    result = run_write()
    assert result.exit_code == 2 and re.search(message, result.output)
    assert not scripted_roles.calls and not Path("out").exists()


def test_brief_as_people_save_it_equals_the_clean_one(tmp_path):
    text = (
        "# A comment\r\n\r\nTitle: A\r\nTYPE: How To\r\naudience: no\r\ngoal: C\r\nVersion context: 3.10\r\nscope:\r\n"
    )
    (path := tmp_path / "brief.yaml").write_text(text, "utf-16", newline="")
    clean = {"title": "A", "type": "how-to", "audience": "no", "goal": "C", "version_context": "3.10"}
    assert load_brief(path) == load_brief(clean)


@pytest.mark.parametrize("name", ["brief.yaml", "brief.json"])
def test_init_writes_a_valid_brief_and_never_overwrites(tmp_path, name):
    results = [CliRunner().invoke(main, ["write", "--init", str(tmp_path / name)]).exit_code for _ in range(2)]
    assert results == [0, 2] and load_brief(tmp_path / name).required_topics
