"""The passages that each run is shown, within the profile's context budget."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import accumulate

from claimcut.graph_server.tokenization import get_stems
from claimcut.solvers.client.token_estimate import estimate_tokens
from claimcut.solvers.language import get_question_stems
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem
from claimcut.solvers.protocols import Retriever, Route
from claimcut.solvers.runs import Run
from claimcut.solvers.settings import Context

MAX_WIDE_PASSAGES = 300
MISSING_FACT_PASSAGES = 2
TOKENS_PER_EXTRA_PASSAGE = 4000
"""A `steps` run on routes gets one further passage for each this many tokens of budget."""


class ContextSelector:
    def __init__(
        self, problem: Problem, retriever: Retriever, token_budget: int, mode: Context | None, default_mode: Context
    ) -> None:
        """`mode` is the user's setting. Without it, `default_mode` applies if all documents fit `token_budget`."""
        self._problem = problem
        self._retriever = retriever
        self._token_budget = token_budget
        totals = accumulate(estimate_tokens([document.titled_text]) for document in problem.documents)
        self.fits_all = all(total <= token_budget for total in totals)
        self.mode: Context = mode or (default_mode if self.fits_all else "routes")

    def restrict_to_routes(self) -> None:
        """Stop showing all documents, after the server refused them as too long."""
        self.mode, self.fits_all = "routes", False
        self._token_budget = min(self._token_budget, estimate_tokens(d.text for d in self._problem.documents) // 4)

    @cached_property
    def routes(self) -> list[Route]:
        return self._retriever.retrieve_routes(self._problem.question)

    @property
    def dominant_passage(self) -> Passage | None:
        """The passage that fits the question far better than any other, if there is one."""
        return self.routes[0][0] if len(self.routes[0]) == 1 else None

    @cached_property
    def recalled(self) -> Route:
        return _merge_passages(self._problem.advisor.recall_evidence()) if self._problem.advisor else ()

    def select_recalled_with_route(self) -> Route:
        """Return the recalled sentences with the best route, or nothing if none is recalled."""
        return _merge_passages([*self.recalled, *self.routes[0]]) if self.recalled else ()

    def select_first(self) -> Route:
        return tuple(self._problem.documents) if self.mode == "full" else self.routes[0]

    def select_excerpt(self) -> Route:
        return self._retriever.extract_excerpt(self._problem.question, self.routes[0][::-1])

    def select_for_recheck(self, evidence: Sequence[Passage]) -> Route:
        """Return `evidence`, and the best route's best other sentence if it fits the question as well as the last."""
        question_stems = get_question_stems(self._problem.question)

        def count_matches(sentence: Passage) -> int:
            return len(question_stems & get_stems(sentence.text))

        others = (sentence for passage in self.routes[0] for sentence in passage.sentences if sentence not in evidence)
        min_count = max(1, count_matches(evidence[-1]))
        rivals = [sentence for sentence in nlargest(1, others, count_matches) if count_matches(sentence) >= min_count]
        return _merge_passages([*evidence, *rivals])

    def select_for_steps(self, runs: Sequence[Run]) -> Route:
        """Return all documents if they fit and none dominates, else the best route and the evidence of `runs`."""
        if self.mode == "full":
            return tuple(self._problem.documents)
        if self.fits_all:
            dominant = self.dominant_passage
            return (self._problem.documents[dominant.document],) if dominant else tuple(self._problem.documents)
        extra = self._retriever.retrieve_passages(
            self._problem.question, self._token_budget // TOKENS_PER_EXTRA_PASSAGE
        )
        return _merge_passages([*self.routes[0], *extra, *(sentence for run in runs for sentence in run.evidence)])

    def select_for_missing_fact(self, runs: Sequence[Run]) -> Route:
        """Return the last run's context plus the best unread passages for its missing fact; empty without any."""
        request, query = runs[-1].request, runs[-1].missing_fact or ""
        matches = self._retriever.retrieve_passages(query, 2 * MISSING_FACT_PASSAGES)
        unread = _list_unread(matches, runs[-1:])[:MISSING_FACT_PASSAGES]
        return _merge_passages([*request.passages, *unread]) if request and unread else ()

    def select_wide(self, runs: Sequence[Run]) -> Route:
        """Return the best passages that fit the budget; empty if `runs` have been shown all of them."""
        passages = list(self._problem.documents)
        if not self.fits_all:
            matches = self._retriever.retrieve_passages(self._problem.question, MAX_WIDE_PASSAGES)
            ranked = list(dict.fromkeys([*self.routes[0], *matches]))
            totals = accumulate(estimate_tokens([passage.titled_text]) for passage in ranked)
            passages = [passage for passage, total in zip(ranked, totals, strict=True) if total <= self._token_budget]
        return _merge_passages(passages) if _list_unread(passages, runs) else ()

    def select_for_verifier(self, claim: str, runs: Sequence[Run]) -> Route:
        if self.mode == "full":
            return tuple(self._problem.documents)
        evidence = [sentence for run in runs for sentence in run.evidence]
        return _merge_passages([*self.routes[0], *self._retriever.retrieve_passages(claim, 2), *evidence])


def _list_unread(passages: Sequence[Passage], runs: Sequence[Run]) -> list[Passage]:
    """Return the passages with a sentence that none of `runs` was shown."""
    shown: defaultdict[int, set[Passage]] = defaultdict(set)
    for request in filter(None, (run.request for run in runs)):
        for passage in request.passages:
            shown[passage.document].add(passage)
    return [p for p in passages if not all(any(o.contains(s) for o in shown[p.document]) for s in p.sentences)]


def _merge_passages(passages: Iterable[Passage]) -> Route:
    """Return `passages` in document order, without those that start inside an earlier one."""
    merged: list[Passage] = []
    for passage in sorted(passages, key=lambda passage: (passage.document, passage.start, -len(passage.text))):
        if not merged or not merged[-1].contains(passage):
            merged.append(passage)
    return tuple(merged)
