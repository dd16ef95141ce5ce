"""The sections that each type of report requires, each with its reader's question."""

import re
from dataclasses import dataclass, replace

from claimcut.writing.brief import Brief, ReportType

_OPEN_QUESTION = re.compile(r"(?:why|how (?!many|much|long|old|often)|what (?:happens|does|do)\b)", re.I)


@dataclass(frozen=True)
class Section:
    id: str
    heading: str
    question: str
    cues: str = ""
    """If set, a sentence belongs in the section only if it or its heading has one of these words."""
    has_topics: bool = False
    """Whether the brief's required topics are its subsections."""
    allows_advice: bool = False
    subtitle: str = ""
    """From the planner. The required heading always precedes it."""
    sources: tuple[str, ...] = ()
    """The files that the planner prefers."""
    level: int = 2

    @property
    def title(self) -> str:
        return f"{self.heading}: {self.subtitle}" if self.subtitle else self.heading

    def is_specific(self, brief: Brief) -> bool:
        """Return whether the brief itself asks for the section, as its goal or as a topic."""
        return self.level > 2 or self.question == brief.goal

    @property
    def expects_short_answer(self) -> bool:
        """Whether the brief asks for a short answer, so that the lack of a checked one must be reported."""
        return self.level > 2 and self.heading.endswith("?") and not _OPEN_QUESTION.match(self.heading)


_LIMIT_CUES = "limit limitation cannot risk warning unless however problem failure unsupported caution restriction"
_SUMMARY = Section("summary", "Summary", "{goal}")
REQUIRED_SECTIONS: dict[ReportType, tuple[Section, ...]] = {
    "briefing": (
        _SUMMARY,
        Section("background", "Background", "What is the background of {title}?"),
        Section("findings", "Findings", "What are the main facts about {title}?", has_topics=True),
        Section("risks", "Risks and next steps", "What are the risks of {title}?", _LIMIT_CUES, allows_advice=True),
    ),
    "explanation": (
        Section("overview", "Overview", "{goal}"),
        Section("mechanism", "How it works", "How does {title} work?", has_topics=True),
        Section("example", "Example", "What is an example of {title}?", "example instance suppose consider"),
        Section("limits", "Limits", "What are the limits of {title}?", _LIMIT_CUES),
    ),
    "comparison": (
        _SUMMARY,
        Section("options", "Options", "What is each option in {title}?"),
        Section("differences", "Differences", "What are the differences in {title}?", has_topics=True),
        Section(
            "choice",
            "How to choose",
            "When is each option in {title} preferable?",
            "recommend recommended better best suitable instead",
            allows_advice=True,
        ),
    ),
    "how-to": (
        Section("goal", "Goal", "{goal}"),
        Section(
            "prerequisites",
            "Prerequisites",
            "What is required for {title}?",
            "require requirement prerequisite dependencies",
        ),
        Section("steps", "Steps", "What are the steps for {title}?", has_topics=True),
        Section(
            "verification",
            "Check the result",
            "How is the result of {title} checked?",
            "verify confirm test status",
            allows_advice=True,
        ),
    ),
}


def build_outline(brief: Brief) -> list[Section]:
    """Return the required sections of the brief's type, without the topics."""
    fields = {"goal": brief.goal, "title": f"“{brief.title}”"}
    return [replace(one, question=one.question.format(**fields)) for one in REQUIRED_SECTIONS[brief.type]]


def add_topics(outline: list[Section], brief: Brief) -> list[Section]:
    """Insert a subsection for each required topic. Their parent then has no question and no text of its own."""
    topics = [
        Section(f"topic{number}", topic, topic if topic.endswith("?") else f"What is known about {topic}?", level=3)
        for number, topic in enumerate(dict.fromkeys(brief.required_topics), 1)
    ]
    sections = []
    for section in outline:
        sections += [replace(section, question=""), *topics] if section.has_topics and topics else [section]
    return sections
