"""Which runs the orchestrator makes next, and when it stops."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, islice

from claimcut.solvers.argument import Argument
from claimcut.solvers.evidence.fact_checks import is_polar_answer
from claimcut.solvers.problem import Problem, ProblemKind
from claimcut.solvers.profiles import ModelProfile
from claimcut.solvers.protocols import AnswerValidator, Reasoner
from claimcut.solvers.retrieval.context_selection import ContextSelector
from claimcut.solvers.runs import RECHECK_LABEL, RejectionReason, ReplyKind, Run, RunRequest
from claimcut.solvers.settings import Settings
from claimcut.solvers.voting import count_votes_needed

WIDE_LABEL = "wide context"
STEPS_LABEL = "steps"
REQUESTION_LABEL = "requestion"
BEST_ROUTE_LABEL = "best route"
RECALLED_LABEL = "recalled"
MISSING_FACT_LABEL = "missing fact"
MIN_RUNS_BEFORE_WIDE_CONTEXT = 3


class RunScheduler:
    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        profile: ModelProfile,
        contexts: ContextSelector,
        reasoners: Mapping[ReplyKind, Reasoner],
        validator: AnswerValidator,
    ) -> None:
        self._problem = problem
        self._settings = settings
        self._profile = profile
        self._contexts = contexts
        self._reasoners = reasoners
        self._validator = validator
        self._is_auto = settings.reply == "auto"
        self._reply = ReplyKind.SHORT if self._is_auto else ReplyKind(settings.reply)
        self._temperature = settings.temp if self._reply == ReplyKind.GRAPH else 0.0
        self._discarded_count = 0

    async def select_requests(self, argument: Argument) -> list[RunRequest]:
        """Return the next round of runs, which are made concurrently. An empty list ends the search."""
        has_overflowed = any(run.raw_answer.failure == "overflow" for run in argument.runs)
        if has_overflowed and self._contexts.mode == "full" and not self._settings.context:
            self._contexts.restrict_to_routes()
            self._discarded_count = len(argument.runs)
        runs = argument.runs[self._discarded_count :]
        planned = await self._reasoners[self._reply].plan_runs(runs)
        remaining_count = self._settings.n - len(runs)
        is_claim, is_full = self._problem.kind == ProblemKind.CLAIM, self._contexts.mode == "full"
        if self._is_auto and self._profile.writes_reasoning:
            requests = self._select_auto_runs(argument, runs, planned if is_claim or not is_full else [])
        elif is_claim and self._reply == ReplyKind.SHORT:
            requests = planned[len(runs) :][:2]  # Every evidence set is judged, since each may add width.
        elif is_full:
            requests = self._select_samples(argument, remaining_count)
        else:
            requests = self._select_routes(argument, runs, planned)
        return requests[:remaining_count]

    def _select_auto_runs(self, argument: Argument, runs: Sequence[Run], planned: list[RunRequest]) -> list[RunRequest]:
        """For a model that can reason: one short run, one `steps` run, then `steps` samples until `k` runs lead."""
        if not runs:
            passages = self._contexts.select_recalled_with_route() or self._contexts.select_first()
            return planned[:1] or [RunRequest("first", ReplyKind.SHORT, passages, is_primary=True)]
        if len(runs) == 1:
            return [RunRequest(STEPS_LABEL, ReplyKind.STEPS, self._contexts.select_for_steps(runs))]
        if len(runs) == 2 and self._problem.kind == ProblemKind.CLAIM and (other_sources := planned[2::2]):
            return other_sources  # They may add width, or conflict.
        if request := self._retrieve_missing_fact(runs) or self._widen_context(argument, runs, ReplyKind.STEPS):
            return [request]
        support = sorted(candidate.run_support for candidate in argument.candidates if not candidate.is_fallback)
        lead, abstention_count = max(support, default=0), sum(run.raw_answer.abstained for run in runs)
        is_decided = lead >= self._settings.k and lead > max(support[:-1], default=0)
        if is_decided or abstention_count >= max(self._settings.k, lead + 1):
            return []
        has_usable_steps = any(_is_usable(run) for run in runs if run.request and run.request.reply == ReplyKind.STEPS)
        if has_usable_steps:
            return [RunRequest("sample", ReplyKind.STEPS, self._contexts.select_for_steps(runs), self._settings.temp)]
        if self._problem.kind == ProblemKind.CLAIM:
            return planned[1:2] if all(run.request not in planned[1:2] for run in runs) else []
        return [RunRequest("sample", ReplyKind.SHORT, self._contexts.select_first(), self._settings.temp)]

    def _select_samples(self, argument: Argument, remaining_count: int) -> list[RunRequest]:
        """Sample on all documents until the remaining runs can neither replace nor verify the leading answer."""
        support = [candidate.run_support for candidate in argument.candidates]
        abstention_count = sum(run.raw_answer.abstained for run in argument.runs)
        sample_count = count_votes_needed([*support, abstention_count], remaining_count)
        lead = max(support, default=0)
        if 0 < self._settings.k - lead <= remaining_count and lead >= abstention_count:
            sample_count = max(sample_count, self._settings.k - lead)
        return [RunRequest("sample", self._reply, self._contexts.select_first(), self._settings.temp)] * sample_count

    def _select_routes(self, argument: Argument, runs: Sequence[Run], planned: list[RunRequest]) -> list[RunRequest]:
        """Return the next runs in route order, until the answer is settled."""
        used_labels = _get_labels(runs)
        if self._is_auto and runs and len(planned) < 2 and (request := self._select_second_kind(argument, runs)):
            return [request]
        if request := self._retrieve_missing_fact(runs) or self._widen_context(argument, runs, self._reply):
            return [request]
        if self._is_settled(argument, runs):
            return self._requestion_competitors(argument, used_labels)
        lead = max((candidate.run_support for candidate in argument.candidates), default=0)
        # The first short run goes alone, since its chain tells later runs which answers are only links.
        run_count = 1 if self._reply == ReplyKind.SHORT and not lead else max(1, self._settings.k - lead)
        requests = chain(planned, self._generate_route_requests(may_recall=not planned))
        return list(islice((request for request in requests if request.label not in used_labels), run_count))

    def _select_second_kind(self, argument: Argument, runs: Sequence[Run]) -> RunRequest | None:
        """Return a `steps` run for a quantity, or else a recheck of the first grounded answer. Only one is made."""
        if _get_labels(runs) & {STEPS_LABEL, RECHECK_LABEL}:
            return None
        if self._validator.may_need_arithmetic(runs[0].raw_answer.text):
            return RunRequest(STEPS_LABEL, ReplyKind.STEPS, self._contexts.select_for_steps(runs))
        if self._contexts.recalled and not runs[0].chain:
            return None  # The recalled sentences are the second run's context.
        leader = next((candidate for candidate in argument.candidates[:1] if not candidate.is_fallback), None)
        if not leader or self._settings.k == 1 or is_polar_answer(leader.answer):
            return None
        passages = self._contexts.select_for_recheck(leader.runs[0].evidence)
        return RunRequest(RECHECK_LABEL, ReplyKind.SHORT, passages)

    def _is_settled(self, argument: Argument, runs: Sequence[Run]) -> bool:
        """Short runs on lower-ranked routes are not accurate enough to break a tie or to close a gap."""
        labels = _get_labels(runs)
        if not argument.candidates or argument.candidates[0].is_fallback:
            return len(labels - {WIDE_LABEL, RECALLED_LABEL}) >= MIN_RUNS_BEFORE_WIDE_CONTEXT
        leader, k = argument.candidates[0], self._settings.k
        if RECALLED_LABEL in labels and BEST_ROUTE_LABEL not in labels and leader.run_support < k:
            return False
        if self._reply != ReplyKind.SHORT:
            return leader.run_support >= k and all(c.run_support < leader.run_support for c in argument.competitors)
        return bool(argument.competitors or leader.gap) or leader.run_support >= k or len(runs) > k

    def _requestion_competitors(self, argument: Argument, used_labels: set[str]) -> list[RunRequest]:
        """Ask again on only the sentences that the two best answers cite, once, if their runs are tied."""
        tied = [c for c in argument.competitors[:1] if c.run_support == argument.candidates[0].run_support]
        if not (tied and self._settings.requestion) or REQUESTION_LABEL in used_labels:
            return []
        runs = [run for candidate in (argument.candidates[0], *tied) for run in candidate.runs]
        if any(run.step and run.step.is_computed for run in runs):
            return []  # A short reply cannot check a computation.
        sentences = sorted({s for run in runs for s in run.evidence}, key=lambda s: (s.document, s.start))
        return [RunRequest(REQUESTION_LABEL, self._reply, tuple(sentences))]

    def _retrieve_missing_fact(self, runs: Sequence[Run]) -> RunRequest | None:
        if runs and runs[-1].missing_fact and (passages := self._contexts.select_for_missing_fact(runs)):
            return RunRequest(f"{MISSING_FACT_LABEL} {len(runs)}", ReplyKind.STEPS, passages)
        return None

    def _widen_context(self, argument: Argument, runs: Sequence[Run], reply: ReplyKind) -> RunRequest | None:
        """Before declining, read once as many passages as the context budget allows, if any is unread."""
        if argument.status != "unsupported" or WIDE_LABEL in _get_labels(runs):
            return None
        has_abstained = any(run.raw_answer.abstained and not run.rejection for run in runs)
        has_answer = any(not candidate.is_fallback for candidate in argument.candidates)
        if has_answer and not has_abstained and self._contexts.dominant_passage and not self._contexts.fits_all:
            return None  # The answer is doubtful, but no other passage is likely to hold a better one.
        is_last_run = len(runs) >= max(1, self._settings.n - 1)
        if has_abstained or is_last_run or self._is_settled(argument, runs):
            passages = self._contexts.select_wide(runs)
            return RunRequest(WIDE_LABEL, reply, passages, self._temperature) if passages else None
        return None

    def _generate_route_requests(self, may_recall: bool) -> Iterator[RunRequest]:
        best, *others = self._contexts.routes
        best_route = RunRequest(BEST_ROUTE_LABEL, self._reply, best, self._temperature, is_primary=True)
        excerpt = RunRequest("excerpt", self._reply, self._contexts.select_excerpt(), self._temperature)
        if (
            may_recall and self._contexts.recalled
        ):  # The two short contexts go first. If they agree, the route is not read.
            yield from (excerpt, RunRequest(RECALLED_LABEL, self._reply, self._contexts.recalled, self._temperature))
        yield from (best_route, excerpt)
        for rank, route in enumerate(others[:2], 2):
            yield RunRequest(f"route {rank}", self._reply, route, self._temperature)
        for number in count():
            yield RunRequest(f"sample {number}", self._reply, best, self._settings.temp)


def _get_labels(runs: Sequence[Run]) -> set[str]:
    return {run.request.label for run in runs if run.request}


def _is_usable(run: Run) -> bool:
    has_no_argument = run.rejection is not None and run.rejection.reason == RejectionReason.NO_ARGUMENT
    return not has_no_argument and run.raw_answer.failure not in ("truncated", "unreadable")
