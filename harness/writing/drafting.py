"""The writer and the reviser turn a section's evidence into sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem

from claimcut.documents.collection import Collection
from claimcut.graph_server.tokenization import get_stems
from claimcut.solvers import prompts
from claimcut.solvers.cited_answers import EXAMPLE, INSTRUCTION, request_text
from claimcut.solvers.parsing import REMEDIES, is_abstention
from claimcut.solvers.parsing.chat_markup import escape_chat_markup
from claimcut.solvers.passages import Passage
from claimcut.solvers.profiles import get_profile
from claimcut.writing.brief import Brief
from claimcut.writing.calls import CallLedger, Role, WritingError
from claimcut.writing.evidence import Evidence
from claimcut.writing.lint.document import parse_document
from claimcut.writing.outline import Section
from claimcut.writing.statements import Statement, StatementBuilder

MAX_LISTED_FAULTS = 5
PART_COUNT = 4
MIN_PART_CHARACTERS = 250
ADVICE_REQUEST = 'You may end with one sentence of your own that starts with "Advice:".'
_ADVICE_LABEL = re.compile(r"[*_]*\bAdvice[*_]*:[*_]*\s*")


@dataclass(frozen=True)
class SectionDraft:
    section: Section
    evidence: Evidence | None = None
    statements: list[Statement] = field(default_factory=list)
    advice: str = ""
    removed: list[Statement] = field(default_factory=list)
    """The unsupported sentences that code left out."""

    @property
    def open_note(self) -> str | None:
        """What the sources leave open."""
        if not self.evidence:
            return None
        if not self.statements:
            cause = "The writer found no answer in the sources" if self.evidence.sentences else "No passage was found"
            return f"{cause} for this question: {self.section.question}"
        if self.section.expects_short_answer and not self.evidence.answer:
            return "No short answer passed the checks, so what follows may answer this only in part."
        return self.evidence.objection


class SectionWriter:
    def __init__(self, brief: Brief, collection: Collection, ledger: CallLedger) -> None:
        self._brief = brief
        self._collection = collection
        self._ledger = ledger

    async def write_section(self, section: Section, evidence: Evidence) -> SectionDraft:
        draft = SectionDraft(section, evidence)
        return await self._request_draft(draft, "writer", section.id, []) if evidence.sentences else draft

    async def revise_section(self, draft: SectionDraft, faults: Sequence[str], round_number: int) -> SectionDraft:
        """Write the section again. The earlier text is not shown, because small models repeat it."""
        lines = ["An earlier answer was rejected. Keep to the passages' own words, and avoid these faults:"]
        name = f"{draft.section.id}.{round_number}"
        return await self._request_draft(
            draft, "reviser", name, [*lines, *faults[:MAX_LISTED_FAULTS]], round_number > 1
        )

    async def _request_draft(
        self, draft: SectionDraft, role: Role, name: str, remarks: Sequence[str], is_sampled: bool = False
    ) -> SectionDraft:
        section, evidence = draft.section, draft.evidence
        assert evidence
        is_small = not get_profile(self._ledger.roles.get(role, self._ledger.model)).writes_reasoning
        parts = _split_evidence(evidence.sentences) if is_small else [evidence.sentences]
        builder = StatementBuilder(section.question, evidence, self._collection, self._brief.type)
        advice = ""
        for number, part in enumerate(parts):
            is_main = number == 0
            lines = [*remarks, *([ADVICE_REQUEST] if section.allows_advice else [])] if is_main else []
            text = await self._request_text(section, part, role, f"{name}.{number}", lines, is_sampled and is_main)
            body, advice_text, *_ = [*_ADVICE_LABEL.split(text, maxsplit=1), ""]
            builder.add_text("" if is_abstention(body) else body)
            if is_main and section.allows_advice:
                advice = next((sentence.text for sentence in parse_document(advice_text).sentences), "")
        # A draft that is mostly unsupported is not trimmed into a pass. Lint reports it, and it is revised.
        # Only a section that the type requires, and that the sources may not cover, is always trimmed.
        is_specific = section.is_specific(self._brief)
        statements, removed = builder.build_statements(0.5 / len(parts) if is_specific else 0)
        return SectionDraft(section, evidence, statements, advice, [*draft.removed, *removed])

    async def _request_text(
        self, section: Section, sentences: Sequence[Passage], role: Role, name: str, lines: list[str], is_sampled: bool
    ) -> str:
        lines = [*self._list_reader_lines(), *lines, f"Question: {section.question}"]
        messages: list[ChatMessage] = [
            ChatMessageSystem(content=INSTRUCTION),
            prompts.build_question_message(EXAMPLE.question, EXAMPLE.passages),
            ChatMessageAssistant(content=" ".join(text for text, _ in EXAMPLE.sentences)),
            prompts.build_passage_message(sentences, "\n".join(map(escape_chat_markup, lines))),
        ]
        reply = await request_text(
            lambda tokens, temperature: self._ledger.ask(role, name, messages, tokens, temperature=temperature),
            is_sampled,
        )
        if reply.failure or not get_stems(reply.text):
            self._ledger.discard_replies(name)
            failure = reply.failure or "unreadable"
            raise WritingError(f"The {role} failed on the section “{section.heading}”. {REMEDIES[failure]}", failure)
        return reply.text

    def _list_reader_lines(self) -> list[str]:
        brief = self._brief
        fields = {
            "Reader": brief.audience if brief.audience != brief.goal else None,
            "The reader knows": "; ".join(brief.prior_knowledge),
            "Scope": brief.scope,
            "Version": brief.version_context,
        }
        return [f"{name}: {value}" for name, value in fields.items() if value]


def _split_evidence(sentences: Sequence[Passage]) -> list[list[Passage]]:
    """A small model writes about one sentence however much it is shown, so it gets the evidence in parts."""
    target = max(MIN_PART_CHARACTERS, sum(len(sentence.text) for sentence in sentences) / PART_COUNT)
    parts, length = [[sentences[0]]], len(sentences[0].text)
    for previous, sentence in pairwise(sentences):
        limit = target * (1.2 if previous.document == sentence.document else 0.6)
        if length >= limit and len(parts) < PART_COUNT:
            parts.append([])
            length = 0
        parts[-1].append(sentence)
        length += len(sentence.text)
    return parts
