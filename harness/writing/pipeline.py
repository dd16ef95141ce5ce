"""From an outline to a checked report: research, write, lint, review, and revise until the gate passes."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from claimcut.documents.collection import Collection
from claimcut.solvers.orchestrator import find_outcome
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing import REMEDIES
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem
from claimcut.solvers.profiles import get_profile
from claimcut.solvers.settings import Settings
from claimcut.writing.brief import Brief
from claimcut.writing.calls import CallLedger, WritingError
from claimcut.writing.drafting import SectionDraft, SectionWriter
from claimcut.writing.evidence import Evidence, select_evidence
from claimcut.writing.gate import Quality, assess_quality
from claimcut.writing.lint.findings import Finding
from claimcut.writing.lint.rules import SEARCHED_PASSAGES, lint_markdown
from claimcut.writing.lint.support import check_support, select_sources
from claimcut.writing.markdown import RenderedReport, render_report
from claimcut.writing.outline import Section
from claimcut.writing.review import REVIEWERS, ReviewPanel
from claimcut.writing.statements import Statement

SECTION_SETTINGS = Settings(n=3, budget_calls=12)
MAX_EVIDENCE_TOKENS = 900
EVIDENCE_SHARE = 0.55
"""Of the profile's context budget."""


class WritingOptions(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    budget_calls: Annotated[int, Field(ge=1)] = 200
    max_revisions: Annotated[int, Field(ge=0, le=10)] = 2
    min_score: Annotated[float, Field(ge=0, le=1)] = 0.75
    max_errors: Annotated[int, Field(ge=0)] = 0
    review: bool = True
    record_failed_review: bool = False


@dataclass
class Composition:
    drafts: list[SectionDraft]
    report: RenderedReport
    quality: Quality
    revision_count: int


@dataclass
class ReportPipeline:
    brief: Brief
    collection: Collection
    ledger: CallLedger
    options: WritingOptions
    report_progress: Callable[[str], None] = lambda line: None
    _used_sentences: set[Passage] = field(default_factory=set)

    async def compose_report(self, sections: Sequence[Section]) -> Composition:
        """Return the last draft with its quality, whether or not it passed. Raise `WritingError` if a call fails."""
        writer = SectionWriter(self.brief, self.collection, self.ledger)
        panel = ReviewPanel(self.brief, self.ledger, self.options.record_failed_review)
        asked = [section for section in sections if section.question]
        outcomes = dict(zip(asked, await _run_all(map(self._research_section, asked)), strict=True))
        # Topics and sections with cues choose their evidence first, since general sections could otherwise use it up.
        ordered = sorted(asked, key=lambda section: (-section.level, not section.cues))
        evidence = {section: self._select_evidence(section, outcomes[section]) for section in ordered}
        self.report_progress(f"Writing {len(asked)} sections")
        written = dict(
            zip(asked, await _run_all(writer.write_section(one, evidence[one]) for one in asked), strict=True)
        )
        drafts = [written.get(section, SectionDraft(section)) for section in sections]

        revision_count, key_message = 0, self._check_key_message()
        while True:
            report = render_report(self.brief, drafts, key_message, self.collection)
            quality = await self._check_report(report, drafts, panel, revision_count)
            faults = {draft.section.id: _list_faults(draft, report, quality) for draft in drafts}
            if quality.has_passed or revision_count == self.options.max_revisions or not any(faults.values()):
                return Composition(drafts, report, quality, revision_count)
            revision_count += 1
            faulty = [draft for draft in drafts if faults[draft.section.id]]
            self.report_progress(f"Revision {revision_count}: {', '.join(draft.section.heading for draft in faulty)}")
            revised = await _run_all(
                writer.revise_section(one, faults[one.section.id], revision_count) for one in faulty
            )
            drafts = [next((one for one in revised if one.section == draft.section), draft) for draft in drafts]

    async def _research_section(self, section: Section) -> Outcome:
        caller = self.ledger.create_caller(f"research.{section.id}", budget=SECTION_SETTINGS.budget_calls)
        problem = Problem(section.question, self.collection.documents, index=self.collection.index)
        outcome = await find_outcome(SECTION_SETTINGS, problem, caller)
        self.ledger.check_budget()
        # A broad question often has no short answer, so only a call without any reply is an error.
        if outcome.failure in ("failed", "overflow"):
            raise WritingError(f"Research for “{section.heading}” failed. {REMEDIES[outcome.failure]}", outcome.failure)
        status = outcome.support.status if outcome.support else "unsupported"
        fields = {"section": section.id, "question": section.question, "answer": outcome.answer, "status": status}
        self.ledger.log_event({"event": "research", **fields})
        self.report_progress(f"Researched “{section.heading}” ({self.ledger.request_count} calls so far)")
        return outcome

    def _select_evidence(self, section: Section, outcome: Outcome) -> Evidence:
        """A topic or the goal may use any sentence. Other sections get fewer, and only those that are still unused."""
        context_tokens = get_profile(self.ledger.roles.get("writer", self.ledger.model)).context_tokens
        budget = min(MAX_EVIDENCE_TOKENS, int(EVIDENCE_SHARE * context_tokens))
        is_specific = section.is_specific(self.brief)
        used, budget = (set(), budget) if is_specific else (self._used_sentences, budget // 2)
        evidence = select_evidence(section, self.brief, outcome, self.collection, used, budget)
        self._used_sentences.update(evidence.best_sentences if is_specific else evidence.sentences)
        return evidence

    def _check_key_message(self) -> Statement | None:
        if not (text := self.brief.key_message):
            return None
        sources = select_sources(text, self.collection.index.search(text, SEARCHED_PASSAGES))
        return Statement(text, tuple(sources), check_support(text, sources, self.collection.documents))

    async def _check_report(
        self, report: RenderedReport, drafts: Sequence[SectionDraft], panel: ReviewPanel, round_number: int
    ) -> Quality:
        headings = [draft.section.heading for draft in drafts if draft.section.level == 2]
        lint = lint_markdown(report.markdown, self.collection, self.brief, headings)
        if not drafts[0].statements:
            lint.append(Finding("goal-open", "blocker", "the report does not answer the brief's goal"))
        reviewers = REVIEWERS if self.options.review else ()
        review_report = partial(panel.review_report, report=report, round_number=round_number)
        reviews = await _run_all(map(review_report, reviewers))
        quality = assess_quality(lint, reviews, self.options.min_score, self.options.max_errors)
        self.ledger.log_event({"event": "gate", "round": round_number, "markdown": report.markdown, **asdict(quality)})
        self.report_progress(f"Checked: score {quality.score:.2f}, {len(quality.findings)} findings")
        return quality


def _list_faults(draft: SectionDraft, report: RenderedReport, quality: Quality) -> list[str]:
    """Return the faults in the section that a reviser can mend."""
    lines = report.section_lines[draft.section.id]
    findings = [one for one in quality.findings if one.line in lines and one.severity != "warning"]
    return list(dict.fromkeys(one.message for one in findings)) if draft.statements else []


async def _run_all[T](steps: Iterable[Awaitable[T]]) -> list[T]:
    """Run `steps` concurrently. The first error is raised only when all have ended, so no paid reply is lost."""
    results = []
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results
