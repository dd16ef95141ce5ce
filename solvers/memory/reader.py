"""The solver's view of memory during one question. It reads records and leaves markers, and writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from claimcut.graph_server.tokenization import find_names, get_stems
from claimcut.solvers.memory.procedure import Action, Transition
from claimcut.solvers.memory.records import Alias, AnswerFact, HopFact, Note, Record
from claimcut.solvers.memory.sources import compute_subject_digest, locate_sources
from claimcut.solvers.memory.store import Memory
from claimcut.solvers.memory.trajectory import Marker, MarkerKind, Round, Trajectory, list_actions
from claimcut.solvers.parsing.chat_markup import escape_chat_markup
from claimcut.solvers.protocols import Route
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.runs import Hop, ReasoningStep, Run, RunRequest

MAX_RECALLED_RECORDS = 2
MIN_QUESTION_SIMILARITY = 0.2
"""The share of the two questions' summed IDF, without names, that they have in common."""
GUIDANCE_HOPS = 2
RECENT_STEP_COUNT = 3


@dataclass(frozen=True)
class MemoryOptions:
    memory: bool = True
    """Whether records are recalled and written."""
    procedure: bool = False
    """Whether the graph scopes recall and gives guidance."""


class MemoryReader:
    def __init__(self, memory: Memory, question: str, index: PassageIndex, options: MemoryOptions) -> None:
        self.trajectory = Trajectory()
        self._memory = memory
        self._question = question
        self._index = index
        self._options = options
        self._failed_step_count = -RECENT_STEP_COUNT
        """The trajectory's length when a check last failed."""

    def recall_evidence(self) -> Route:
        if not self._options.memory:
            return ()
        facts = self._select_in_scope(self._memory.find_similar_answers(self._question), Action.RETRIEVE)
        scored = sorted(((self._score_similarity(fact), fact) for fact in facts), key=lambda pair: -pair[0])
        for fact in islice((f for score, f in scored if score >= MIN_QUESTION_SIMILARITY), MAX_RECALLED_RECORDS):
            located = (locate_sources(sources, self._index) for sources in fact.derivations)
            sentences = next(filter(None, located), None)
            self._leave_marker(MarkerKind.READ if sentences else MarkerKind.STALE, fact.id)
            if sentences:
                return sentences
        return ()

    def recall_hop(self, hop: Hop) -> Iterator[ReasoningStep]:
        if not self._options.memory:
            return
        aliases = self._select_in_scope(self._memory.find_records(Alias, hop.wording))
        wordings = {hop.wording, *(wording for alias in aliases if not alias.is_refuted for wording in alias.wordings)}
        facts = self._select_in_scope(self._memory.find_records(HopFact, hop.subject))
        facts = [fact for fact in facts if fact.is_confirmed or len(self.trajectory.rounds) == 1]
        matches = sorted((fact for fact in facts if fact.hop.wording in wordings), key=lambda fact: fact.hop != hop)
        for fact in matches[:MAX_RECALLED_RECORDS]:
            is_current = fact.subject_digest == compute_subject_digest(hop.subject, self._index)
            sentences = locate_sources(fact.sources, self._index) if is_current else None
            self._leave_marker(MarkerKind.READ if sentences else MarkerKind.STALE, fact.id)
            if sentences:
                yield ReasoningStep("", fact.answer, sentences, probability=fact.probability, hop=fact.hop)

    def begin_round(self, requests: Sequence[RunRequest]) -> str:
        """Guidance costs tokens, so it is shown only if a check failed in the last steps."""
        actions, new_actions = self.trajectory.actions, list_actions(requests[0])
        transitions = [Transition(*pair) for pair in pairwise([actions[-1], *new_actions, Action.CHECK])]
        is_recovery = len(actions) - self._failed_step_count < RECENT_STEP_COUNT
        self.trajectory.rounds.append(Round(transitions, is_recovery))
        subgraph = self._memory.procedure.find_subgraph(actions[-1], GUIDANCE_HOPS)
        actions += new_actions
        if not (self._options.procedure and is_recovery):
            return ""
        lines = [subgraph[transition].guidance for transition in transitions if transition in subgraph]
        return escape_chat_markup(" ".join([*lines, *self._recall_note()]))

    def end_round(self, runs: Sequence[Run]) -> None:
        self.trajectory.actions.append(Action.CHECK)
        for run in runs:
            has_passed = run.step is not None and not run.gap
            self._leave_marker(MarkerKind.PASSED if has_passed else MarkerKind.FAILED, run=run)
            self.trajectory.rounds[-1].has_passed |= has_passed
            if not has_passed:
                self._failed_step_count = len(self.trajectory.actions)

    def _recall_note(self) -> list[str]:
        """Return the text of the note in scope whose question shares the most terms with this one."""
        notes = self._select_in_scope(self._memory.find_records(Note, "")) if self._options.memory else []
        stems = get_stems(self._question)
        note = max(notes, key=lambda note: len(stems & get_stems(note.question)), default=None)
        if not note or not stems & get_stems(note.question):
            return []
        self._leave_marker(MarkerKind.READ, note.id)
        return [note.text]

    def _score_similarity(self, fact: AnswerFact) -> float:
        """Return 0 if the question has a name that the fact lacks, since it is then about something else."""
        names = get_stems(" ".join(self._question[start:end] for start, end in find_names(self._question) if start))
        cited_text = " ".join(part for sources in fact.derivations for source in sources for part in source)
        if names - get_stems(fact.question) - get_stems(cited_text):
            return 0.0
        stems, fact_stems = get_stems(self._question) - names, get_stems(fact.question) - names
        return self._index.sum_idf(stems & fact_stems) / (self._index.sum_idf(stems | fact_stems) or 1)

    def _select_in_scope[R: Record](self, records: Sequence[R], action: Action | None = None) -> list[R]:
        active_action = action or self.trajectory.actions[-1]
        return self._memory.select_in_scope(records, active_action if self._options.procedure else None)

    def _leave_marker(self, kind: MarkerKind, record_id: str | None = None, run: Run | None = None) -> None:
        """Mark the transition by which the current round began."""
        rounds = self.trajectory.rounds
        transition = rounds[-1].transitions[0] if rounds else Transition(Action.RETRIEVE, Action.ANSWER)
        is_edge = transition in self._memory.procedure.transitions
        self.trajectory.markers.append(Marker(kind, transition if is_edge else None, record_id, run))
