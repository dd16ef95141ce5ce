import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import claimcut
from claimcut.cli import main
from claimcut.writing.lint.document import parse_document
from claimcut.writing.markdown import format_text

TRUE = "Mara Voss founded Halden Labs in 1987."
NOTE = "\n\n[^1]: companies.md"
SECTIONS = ["Summary", "Background", "Findings", "Risks and next steps"]


@pytest.fixture
def lint(brief):
    Path("valley/gauges.md").write_text("The gauge does not need power, and it reports the depth every hour.")

    def list_rules(markdown, **options):
        Path("report.md").write_text(markdown)
        return [finding.rule for finding in claimcut.lint_report("report.md", ".", **options)]

    return list_rules


@pytest.mark.parametrize(
    "markdown",
    [
        f"{TRUE}[^1]{NOTE}",
        f"{TRUE[:-1]} [1].\n\n[1]: valley/companies.md",
        f"{TRUE[:-1]} [1].\n\n## References\n\n1. companies.md, under Halden Labs",
        "Mara Voss [founded](valley/companies.md) Halden\nLabs in 1987.",
        f"{TRUE[:-1]} ([source][c]).\n\n[c]: valley/companies.md",
        f"{TRUE}<sup>1</sup> It employs 140 people [1-2].\n\n**Sources**\n\n1. companies.md\n1. people.md",
        f"- [The long history](#history)\n\n> [!NOTE]\n> {TRUE}[^1]{NOTE}",
        f"Halden Labs:[^1]\n\n- makes sensors for river gauges\n- employs 140 people{NOTE}",
        f"---\ntitle: Notes of 2031\n---\n\n<!-- draft 77 -->\n\n- {TRUE}[^1]{NOTE}",
        f"{TRUE}[^1]{NOTE}: “It was founded by Mara Voss in 1987”",
        f"| Company | Founder |\n|---|---|\n| Halden Labs | Mara Voss[^1] |{NOTE}",
        "The gauge reports the depth every hour.[^1]\n\n[^1]: gauges.md",
        f"{TRUE}[^1]\n\n> **Advice:** Visit the works before you vote.{NOTE}",
    ],
)
def test_supported_report_in_any_citation_style_is_clean(lint, markdown):
    assert lint(markdown) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "Mara Voss founded Halden Labs in 1988.",
        "Tomas Brandt founded Halden Labs in 1987.",
        "Mara Voss did not found Halden Labs in 1987.",
        "Halden Labs was sued for polluting the water.",
        "The gauge does need power.",
        "Halden Labs makes sensors for river gauges, was founded by Mara Voss in 1987, and owns satellites.",
        "It was founded by Mara Voss in 140, and now employs 1987 people.",
    ],
)
def test_planted_fault_is_unsupported(lint, sentence):
    assert lint(f"{sentence}[^1]\n\n[^1]: companies.md, gauges.md") == ["unsupported"]


@pytest.mark.parametrize(
    ("markdown", "rules"),
    [
        (TRUE, ["uncited"]),
        (f"{TRUE}[^2]{NOTE}", ["citation"]),
        (f"{TRUE}[^1]\n\n[^1]: missing.md", ["citation"]),
        (f"{TRUE}[^1]{NOTE}: “Voss set it up.”", ["citation"]),
        (f"{TRUE}[^1]\n\n[^1]: towns.txt", ["unsupported"]),
        (f"{TRUE}[^1]\n\n> **Advice:** Buy 500 shares.{NOTE}", ["unsupported"]),
        (f"# A\n\n### B\n\n{TRUE}[^1]{NOTE}", ["heading-level"]),
        ("# Only a title", ["empty"]),
        (f"{TRUE}[^a]\n\n[^a]: https://example.org/never-visited", ["citation"]),
        (f"{TRUE[:-1]} (Voss, 2020).", ["citation"]),
        (f"{TRUE}[^1]\n\n> **Warning:** It went bankrupt in 2019.{NOTE}", ["unsupported"]),
        (f"{TRUE}[^1]\n\n> Open source at Halden: it owns satellites.{NOTE}", ["uncited", "unsupported"]),
        (f"{TRUE}[^1]\n\n## Sources\n\nHalden Labs owns satellites.{NOTE}", ["uncited", "unsupported"]),
        (f"{TRUE}[^1]\n\n> **Advice:** Shred paper, and delete from the list.{NOTE}", []),
        (f"{TRUE}[^1]\n\n```\nsudo rm -fr data\n```{NOTE}", ["destructive-command", "unsupported-code"]),
        (f"{TRUE}[^1]\n\n> **Warning:** It erases data.\n\n```\nDROP TABLE a;\n```{NOTE}", ["unsupported-code"]),
    ],
)
def test_rule_reports_its_fault(lint, markdown, rules):
    assert lint(markdown) == rules


@pytest.mark.parametrize(
    ("headings", "fields", "rules"),
    [
        (SECTIONS, {}, []),
        ([f"{number}. {text.upper()}: more" for number, text in enumerate(SECTIONS, 1)], {}, []),
        (SECTIONS[:-1], {}, ["section-missing"]),
        ([*SECTIONS, "Summary"], {}, ["section-repeated"]),
        (["Background", "Summary", *SECTIONS[2:]], {}, ["section-order"]),
        (SECTIONS, {"required_topics": ["barge routes"]}, ["topic-missing"]),
        (SECTIONS, {"forbidden_claims": ["Halden Labs was founded by Voss"]}, ["forbidden-claim"]),
        (SECTIONS, {"forbidden_claims": ["Halden Labs was not founded by Voss"]}, []),
        (SECTIONS, {"out_of_scope": ["Mara Voss"]}, ["out-of-scope"]),
    ],
)
def test_brief_adds_its_contract(lint, brief, headings, fields, rules):
    assert lint("".join(f"## {text}\n\n" for text in headings) + f"{TRUE}[^1]{NOTE}", brief=brief | fields) == rules


def test_command_prints_locations_and_exits_4(brief):
    Path("report.md").write_text(f"# A\n\n{TRUE}[^1]\nIt employs 150 people.[^1]{NOTE}")
    result = CliRunner().invoke(main, ["lint", "report.md", "."])
    assert result.exit_code == 4 and result.output.startswith("report.md:4: error unsupported: no cited sentence")
    assert json.loads(CliRunner().invoke(main, ["lint", "report.md", ".", "--json"]).output)["findings"][0]["line"] == 4


@given(st.text("ab1 .#>*_`[]^()<>!|&-+=~:/\\", max_size=30))
def test_escaped_text_is_never_a_citation_heading_or_code_block(text):
    document = parse_document(format_text(" ".join(text.split())))
    assert not (document.headings or document.code_blocks or document.definitions)
    assert not any(sentence.citations or sentence.callout for sentence in document.sentences)


@given(st.text("ab1 .\n#>*`[]^()|-:", max_size=60))
def test_parser_gives_lines_of_the_text(text):
    assert all(1 <= sentence.line <= text.count("\n") + 1 for sentence in parse_document(text).sentences)
