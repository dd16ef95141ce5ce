"""The merged argument of all runs on one problem: its ranked answers, and the status of the best."""

from claimcut.graph_server import answer_key
from claimcut.graph_server.snapshot import ClaimView
from claimcut.solvers import prompts
from claimcut.solvers.calibration import Calibration
from claimcut.solvers.candidates import (
    Candidate,
    count_informed_abstentions,
    extract_features,
    group_runs,
    rank_candidates,
)
from claimcut.solvers.confidence import CLAIM_WEIGHTS, QUESTION_WEIGHTS, compute_confidence
from claimcut.solvers.evidence.verdicts import Verdict
from claimcut.solvers.graph_builder import GraphBuilder
from claimcut.solvers.outcome import Citation, Outcome, Status, Support
from claimcut.solvers.parsing import Answer
from claimcut.solvers.problem import Problem, ProblemKind
from claimcut.solvers.runs import GapKind, Run
from claimcut.solvers.voting import count_votes, select_majority

GRAPH_ID = "question"


class Argument:
    def __init__(self, problem: Problem, k: int, calibration: Calibration) -> None:
        self.runs: list[Run] = []
        self.candidates: list[Candidate] = []
        """Best first; see `rank_candidates`."""
        self._problem = problem
        self._k = k
        self._calibration = calibration
        self._builder = GraphBuilder(problem.documents)
        self._runs_by_conclusion: dict[str, tuple[str, list[Run]]] = {}
        self._verdicts: dict[str, Verdict] = {}

    def add_runs(self, runs: list[Run]) -> None:
        """Merge `runs`. The graph is rebuilt, since a new run can change the wording of a conclusion."""
        self.runs += runs
        self._builder.clear_claims()
        self._runs_by_conclusion = {}
        for answer, group in group_runs(self.runs):
            for run in group:
                if conclusion_id := self._builder.add_run(run, answer):
                    self._runs_by_conclusion.setdefault(conclusion_id, (answer, []))[1].append(run)
        self._rank_candidates()

    def record_verdict(self, claim_id: str, verdict: Verdict) -> None:
        """Apply a verifier's verdict. `SUPPORTED` and `REFUTED` must come from one that passed its controls."""
        self._verdicts[claim_id] = verdict
        if verdict == Verdict.REFUTED:
            self._builder.graph.mark_refuted(claim_id, "The verifier found it false.")
        self._rank_candidates()

    @property
    def status(self) -> Status:
        if self._find_decline_reason():
            return "unsupported"
        is_confident = self.candidates[0].confidence >= self._calibration.verified_threshold
        return "verified" if is_confident and not self.find_objection() else "contested"

    @property
    def competitors(self) -> list[Candidate]:
        """The candidates after the first, without fallback answers."""
        return [candidate for candidate in self.candidates[1:] if not candidate.is_fallback]

    def find_objection(self) -> str | None:
        """Return why the first candidate cannot be `verified` at any confidence, or None."""
        leader = self.candidates[0]
        is_confirmed = self._verdicts.get(leader.id) == Verdict.SUPPORTED
        for other in self.competitors:
            if self._has_conflicting_source(other, leader):
                return f"its sources conflict: another gives “{other.answer}”"
            if other.run_support >= leader.run_support:
                return f"as many or more runs gave “{other.answer}”"
        if leader.gap and not (is_confirmed and leader.gap.kind == GapKind.UNCONFIRMED):
            return leader.gap.message
        if any(self._verdicts.get(claim_id) == Verdict.NOT_DETERMINABLE for claim_id in self._list_critical_ids()):
            return "the verifier did not confirm it"
        run_count = leader.run_support - sum(run.is_recalled for run in leader.runs)
        if run_count < max(self._k, leader.abstention_count + 1):
            return f"only {run_count} of {len(self.runs)} runs support it"
        if leader.label != "IN" and not self.candidates[1:]:
            return "another source contradicts one of its premises"
        if not is_confirmed and all(run.probability is None for run in leader.runs):
            return "the model reported no probability, and no verifier confirmed it"
        return None

    def list_claims_to_verify(self) -> list[ClaimView]:
        """Return the claims whose verdict could change the outcome: critical premises, the answer, its competitors."""
        if not self.candidates or self.candidates[0].abstention_count > self.candidates[0].run_support:
            return []
        claim_ids = [*self._list_critical_ids(), *(other.id for other in self.competitors)]
        disputed = self._builder.graph.find_disputed_claims(self.candidates[0].id)
        claim_ids += [claim_id for pair in disputed.contradiction_pairs for claim_id in pair]
        claims = map(self._builder.graph.get_claim, dict.fromkeys(claim_ids))
        return [claim for claim in claims if claim.grounded and not self._builder.is_verbatim(claim)]

    def build_outcome(self) -> Outcome:
        graph, document_indexes = self._builder.graph, self._builder.document_indexes
        snapshot = graph.create_snapshot(GRAPH_ID).model_dump() if self._runs_by_conclusion else {}
        if not self.candidates:
            support = Support(graph=snapshot, document_indexes=document_indexes)
            return self._select_guess().model_copy(update={"answer": None, "support": support})
        leader, status, objection = self.candidates[0], self.status, self.find_objection()
        premise_ids = [c.id for c in graph.find_critical_claims(leader.id).load_bearing if c.id != leader.id]
        vote_count = count_votes([run.raw_answer for run in self.runs])[answer_key(leader.answer)]
        low_confidence = f"its confidence, {leader.confidence:.2f}, is under {self._calibration.verified_threshold:.2f}"
        is_declined = status == "unsupported"
        support = Support(
            status=status,
            survived=status == "verified" or (leader.label == "IN" and not is_declined),
            width=0 if is_declined else leader.width,
            run_support=leader.run_support,
            disjoint_paths=len(graph.find_disjoint_paths(leader.id)),
            vote_share=max(vote_count, 1) / len(self.runs),
            probability=max((run.probability for run in leader.runs if run.probability is not None), default=None),
            confidence=leader.confidence,
            features=leader.features,
            is_verifiable=objection is None,
            has_source_conflict=any(self._has_conflicting_source(other, leader) for other in self.competitors),
            conclusion=None if is_declined else leader.id,
            weakest_link=None if is_declined else next(iter(premise_ids), None),
            gap=None if status == "verified" else self._find_decline_reason() or objection or low_confidence,
            graph=snapshot,
            document_indexes=document_indexes,
        )
        sources = (source for claim_id in premise_ids for source in graph.get_claim(claim_id).document_sources)
        spans = sorted({(document_indexes[source.document], source.start, source.end) for source in sources})
        citations = [Citation(document=document, start=start, end=end) for document, start, end in spans]
        answer = None if is_declined else leader.answer
        return Outcome(answer=answer, best_guess=leader.answer, citations=citations, support=support)

    def _find_decline_reason(self) -> str | None:
        if not self.candidates:
            return "no run is grounded"
        leader, threshold = self.candidates[0], self._calibration.decline_threshold
        if leader.abstention_count > leader.run_support:
            return "most runs that were shown its evidence found no answer"
        # The threshold is fitted on questions. A claim has `not_determinable` as an answer of its own.
        if self._problem.kind == ProblemKind.QUESTION and leader.confidence < threshold:
            return f"its confidence, {leader.confidence:.2f}, is under {threshold:.2f}"
        return None

    def _list_critical_ids(self) -> list[str]:
        leader_id = self.candidates[0].id
        dependencies = self._builder.graph.find_critical_claims(leader_id).single_points_of_failure
        return [*(dependency.id for dependency in dependencies if dependency.id != leader_id), leader_id]

    def _has_conflicting_source(self, other: Candidate, leader: Candidate) -> bool:
        """Whether `other` rests on different sentences that fit the question as well. Votes cannot settle that."""
        leader_evidence = {sentence for run in leader.runs for sentence in run.evidence}
        has_own_source = any(run.evidence and run.evidence[-1] not in leader_evidence for run in other.runs)
        is_as_relevant = other.features.term_coverage >= leader.features.term_coverage and not other.gap
        return has_own_source and (is_as_relevant or self._verdicts.get(other.id) == Verdict.SUPPORTED)

    def _select_guess(self) -> Outcome:
        """Return the answer that a failed check implies, else the majority of the answers that were not refuted."""
        rejections = (run.rejection for run in self.runs if run.rejection)
        if implied := next(filter(None, (rejection.implied_answer for rejection in rejections)), None):
            return Outcome(best_guess=implied)
        groups = self._runs_by_conclusion.items()
        refuted = {answer_key(answer) for key, (answer, _) in groups if self._verdicts.get(key) == Verdict.REFUTED}
        answers = [run.raw_answer for run in self.runs]
        # No run grounds these answers, so one that equals the worked example's was copied from the prompt.
        answers = [Answer(abstained=True) if answer.text == prompts.EXAMPLE[1] else answer for answer in answers]
        remaining = [answer for answer in answers if answer_key(answer.text or "") not in refuted]
        return Outcome.of(select_majority(remaining or answers))

    def _rank_candidates(self) -> None:
        supports = {claim_id: self._builder.graph.get_support(claim_id) for claim_id in self._runs_by_conclusion}
        grounded = {claim_id: group for claim_id, group in self._runs_by_conclusion.items() if supports[claim_id].width}
        weights = CLAIM_WEIGHTS if self._problem.kind == ProblemKind.CLAIM else QUESTION_WEIGHTS
        candidates: list[Candidate] = []
        for claim_id, (answer, runs) in grounded.items():
            support = supports[claim_id]
            abstention_count = count_informed_abstentions(runs[0].evidence, self.runs)
            other_runs = [run for key, (_, group) in grounded.items() if key != claim_id for run in group]
            dissent_count = abstention_count + sum(not run.rejection for run in other_runs)
            is_first = not candidates or any(run.is_sample for run in runs)
            features = extract_features(self._problem, runs, self.runs, dissent_count, is_first)
            confidence = compute_confidence(features, weights, self._verdicts.get(claim_id) == Verdict.SUPPORTED)
            measures = support.label, support.run_support, support.width, abstention_count, features, confidence
            candidates.append(Candidate(claim_id, answer, tuple(runs), *measures))
        self.candidates = rank_candidates(candidates)
