"""The curator: after an answer, it turns the trajectory's markers into changes of memory.

Code proposes and probes facts and aliases. Only a procedure note takes a call.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageSystem, ChatMessageUser

from claimcut.graph_server import answer_key, rival_answers
from claimcut.graph_server.tokenization import find_names, get_stems, normalize_phrase
from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.arithmetic import find_numbers
from claimcut.solvers.memory.procedure import Action, Transition
from claimcut.solvers.memory.reader import MemoryOptions
from claimcut.solvers.memory.records import Alias, AnswerFact, HopFact, Note, build_record_id
from claimcut.solvers.memory.sources import compute_subject_digest, describe_sources, locate_sources
from claimcut.solvers.memory.store import Changes, Memory
from claimcut.solvers.memory.trajectory import Marker, MarkerKind, Trajectory, distill_markers
from claimcut.solvers.outcome import Outcome
from claimcut.solvers.parsing.chat_markup import escape_chat_markup
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.runs import GapKind, ReasoningStep, Run

MAX_PROBES = 4
MIN_AGREEING_RUNS = 2
MIN_UNCONFIRMED_PROBABILITY = 0.5
MAX_NOTES_PER_EDGE = 3
MAX_NOTE_WORDS = 25
NOTE_REPLY_TOKENS = 48
NOTE_INSTRUCTION = "Write one short, general hint that would have prevented the error. Use no names and no numbers."
NOTE_EXAMPLE = (
    "Question: When did Tarn Mill open?\nWrong: Ada Roe\nRight: 1871",
    "Answer a question about a time with a date.",
)


class Curator:
    def __init__(self, memory: Memory, question: str, index: PassageIndex, options: MemoryOptions) -> None:
        self.markers: list[Marker] = []
        """The distilled markers."""
        self._memory = memory
        self._question = question
        self._index = index
        self._options = options

    async def curate(
        self, trajectory: Trajectory, outcome: Outcome, caller: Caller, is_correct: bool | None = None
    ) -> Changes:
        """Return the changes that `trajectory` justifies. `is_correct` is feedback on `outcome`, if there is any."""
        self.markers = distill_markers(trajectory)
        changes = Changes(record_reads=set(self._list_record_ids(MarkerKind.READ)))
        for round_ in trajectory.rounds if self._options.procedure else ():
            changes.transitions.update(round_.transitions)
            changes.edge_reads.update(round_.transitions if round_.is_recovery else ())
            changes.edge_passes.update(round_.transitions if round_.is_recovery and round_.has_passed else ())
        if not self._options.memory:
            return changes
        # A stale answer may cite a file that this question did not include, so only hop facts are deleted.
        doubted_ids = self._list_record_ids(MarkerKind.STALE)
        doubted_ids += self._find_disputed_hops()
        if is_correct is False:
            doubted_ids += self._list_record_ids(MarkerKind.READ)
        changes.deletes = [key for key in doubted_ids if isinstance(self._memory.records.get(key), HopFact)]
        if is_correct is False:
            changes.deletes.append(build_record_id("answer", normalize_phrase(self._question)))
            return changes
        passed = [marker for marker in self.markers if marker.kind == MarkerKind.PASSED]
        runs = [marker.run for marker in self.markers if marker.run and _has_answer(marker.run, outcome.answer)]
        is_confirmed = bool(is_correct) or sum(not run.is_recalled for run in runs) >= MIN_AGREEING_RUNS
        for fact in islice(self._probe_hops(runs if is_confirmed else []), MAX_PROBES):
            changes.writes += [fact, *self._propose_aliases(fact)]
        if outcome.answer and any(run.evidence for run in runs):
            changes.writes.append(self._build_answer_fact(outcome.answer, runs, is_confirmed))
        recoveries = [marker for marker in passed if marker.run in runs]
        if self._options.procedure and outcome.answer and recoveries:
            await self._write_note(recoveries[0], outcome.answer, caller, changes)
        return changes

    def _probe_hops(self, confirmed_runs: Sequence[Run]) -> Iterator[HopFact]:
        """Yield a fact for each hop that has one answer, if runs agree on it or the first run was sure of it.

        Runs also agree on a hop if it leads to the answer of `confirmed_runs`.
        """
        markers = [marker for marker in self.markers if marker.run]
        steps = [(m, step) for m in markers if m.run for step in reversed(m.run.steps) if _is_grounded_hop(step)]
        votes = Counter((step.hop, answer_key(step.answer)) for _, step in steps)
        answer_counts = Counter(hop for hop, _ in votes)
        proposals: dict[object, tuple[Marker, ReasoningStep, bool]] = {}
        for marker, step in steps:
            is_agreed = votes[step.hop, answer_key(step.answer)] >= MIN_AGREEING_RUNS or marker.run in confirmed_runs
            is_likely = marker is markers[0] and (step.probability or 0) >= MIN_UNCONFIRMED_PROBABILITY
            stored = self._memory.records.get(build_record_id("hop", *step.hop or ()))
            is_known = step.is_recalled and isinstance(stored, HopFact) and (stored.is_confirmed or not is_agreed)
            if (is_agreed or is_likely) and not is_known and answer_counts[step.hop] == 1:
                proposals.setdefault(step.hop, (marker, step, is_agreed))
        for marker, step, is_agreed in proposals.values():
            assert step.hop
            if locate_sources(sources := describe_sources(step.evidence), self._index):
                yield HopFact(
                    hop=step.hop,
                    answer=step.answer,
                    sources=sources,
                    probability=step.probability,
                    is_confirmed=is_agreed,
                    subject_digest=compute_subject_digest(step.hop.subject, self._index),
                    anchors=(marker.transition, Action.DECOMPOSE) if marker.transition else (Action.DECOMPOSE,),
                )

    def _find_disputed_hops(self) -> list[str]:
        """Return the ids of recalled facts for which another run read another answer."""
        steps = [step for marker in self.markers if marker.run for step in marker.run.steps]
        return [
            build_record_id("hop", *step.hop)
            for step in steps
            if step.is_recalled and step.hop
            if any(other.hop == step.hop and rival_answers(other.answer, step.answer) for other in steps)
        ]

    def _propose_aliases(self, fact: HopFact) -> Iterator[Alias]:
        for other in self._memory.find_records(HopFact, fact.hop.subject):
            if other.hop == fact.hop or other.subject_digest != fact.subject_digest:
                continue
            alias = Alias(wordings=(fact.hop.wording, other.hop.wording), anchors=(Action.DECOMPOSE,))
            is_same = answer_key(other.answer) == answer_key(fact.answer)
            if alias.id in self._memory.records and not is_same:
                yield alias.model_copy(update={"is_refuted": True})
            elif alias.id not in self._memory.records and is_same and other.sources == fact.sources:
                yield alias

    def _build_answer_fact(self, answer: str, runs: Sequence[Run], is_confirmed: bool) -> AnswerFact:
        derivations = tuple(dict.fromkeys(describe_sources(run.evidence) for run in runs if run.evidence))
        anchors = (Transition(Action.RETRIEVE, Action.ANSWER),)
        return AnswerFact(
            question=self._question, answer=answer, derivations=derivations, is_confirmed=is_confirmed, anchors=anchors
        )

    async def _write_note(self, recovery: Marker, answer: str, caller: Caller, changes: Changes) -> None:
        """Ask for a hint, if a wrong answer preceded the run of `recovery` and its edge has few notes."""
        earlier = [marker.run for marker in self.markers[: self.markers.index(recovery)] if marker.run]
        errors = [text for run in earlier if (text := run.raw_answer.text) and rival_answers(text, answer)]
        notes = [note for note in self._memory.find_records(Note, "") if recovery.transition in note.anchors]
        if not (errors and recovery.transition) or len(notes) >= MAX_NOTES_PER_EDGE or caller.remaining_budget == 0:
            return
        question, error, answer = map(escape_chat_markup, (self._question, errors[0], answer))
        messages: list[ChatMessage] = [
            ChatMessageSystem(content=NOTE_INSTRUCTION),
            ChatMessageUser(content=NOTE_EXAMPLE[0]),
            ChatMessageAssistant(content=NOTE_EXAMPLE[1]),
            ChatMessageUser(content=f"Question: {question}\nWrong: {error}\nRight: {answer}"),
        ]
        caller.preamble = ""
        reply = await caller.ask(messages, run="curator", reply_tokens=NOTE_REPLY_TOKENS)
        if reply.failure:
            changes.curator_failure_count += 1
        elif _is_general(text := " ".join(reply.text.split()), answer):
            changes.writes.append(Note(text=text, question=self._question, anchors=(recovery.transition,)))

    def _list_record_ids(self, kind: MarkerKind) -> list[str]:
        return [marker.record_id for marker in self.markers if marker.kind == kind and marker.record_id]


def _has_answer(run: Run, answer: str | None) -> bool:
    return bool(answer and run.answer and not rival_answers(run.answer, answer))


def _is_grounded_hop(step: ReasoningStep) -> bool:
    """An unconfirmed step qualifies, because its gap is found again when it is recalled."""
    return step.hop is not None and bool(step.evidence) and (not step.gap or step.gap.kind == GapKind.UNCONFIRMED)


def _is_general(note: str, answer: str) -> bool:
    """A note has no citation and no correction can reach it, so it must not carry a fact."""
    has_name = any(start for start, _ in find_names(note))
    has_fact = has_name or bool(find_numbers(note) or get_stems(note) & get_stems(answer))
    return not has_fact and len(note.split()) <= MAX_NOTE_WORDS
