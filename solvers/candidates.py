"""The answers that runs ground: which answers are the same, and the evidence for each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from claimcut.graph_server.answers import is_acronym, is_list_part, rival_answers
from claimcut.graph_server.tokenization import find_names, get_stems, has_negation
from claimcut.solvers.confidence import TYPICAL_ATTEMPT_LOG_ODDS, ConfidenceFeatures, compute_log_odds
from claimcut.solvers.evidence.arithmetic import find_numbers
from claimcut.solvers.evidence.fact_checks import get_sentence_context
from claimcut.solvers.language import get_question_stems, is_english
from claimcut.solvers.passages import Passage
from claimcut.solvers.problem import Problem, ProblemKind
from claimcut.solvers.runs import Gap, GapKind, ReplyKind, Run

DECISIVE_LEAD = 2
"""An answer with this many more runs than another ranks above it at any confidence."""
SHORT_QUESTION_TERMS = 6


@dataclass(frozen=True)
class Candidate:
    """An answer that at least one run grounds. `id` is its conclusion in the graph."""

    id: str
    answer: str
    runs: tuple[Run, ...]
    label: str
    run_support: int
    width: int
    abstention_count: int
    """Runs that abstained although they were shown this answer's evidence."""
    features: ConfidenceFeatures
    confidence: float

    @property
    def gap(self) -> Gap | None:
        return select_shared_gap(self.runs)

    @property
    def is_fallback(self) -> bool:
        """Whether every run for it failed a check of form, so that it counts only if there is no other answer."""
        return all(run.rejection for run in self.runs)


def rank_candidates(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Order by descending confidence, with fallback answers last, and before them those that another supersedes."""

    def is_superseded(candidate: Candidate, other: Candidate) -> bool:
        operands = {operand for run in other.runs if run.step for operand in run.step.operands}
        is_operand = not candidate.features.is_derived and bool(find_numbers(candidate.answer) & operands)
        is_part = is_list_part(candidate.answer, other.answer)
        lead = other.run_support - candidate.run_support
        return not other.is_fallback and (lead >= DECISIVE_LEAD or (lead >= 0 and (is_operand or is_part)))

    return sorted(
        candidates, key=lambda c: (c.is_fallback, any(is_superseded(c, o) for o in candidates), -c.confidence)
    )


def group_runs(runs: Sequence[Run]) -> list[tuple[str, list[Run]]]:
    """Group the runs with an answer. Return each group with its most common wording, the earliest on a tie."""
    groups: list[list[Run]] = []
    for run in (run for run in runs if run.answer is not None):
        # "Oslo, Norway" joins "Oslo", unless that group has "Oslo, Minnesota".
        group = next((g for g in groups if not any(_are_competing(o.answer or "", run.answer or "") for o in g)), None)
        if group is None:
            groups.append(group := [])
        group.append(run)
    return [(Counter(run.answer or "" for run in group).most_common(1)[0][0], group) for group in groups]


def _are_competing(a: str, b: str) -> bool:
    """Return whether the answers differ. Added detail does not count ("Oslo, Norway"); a longer list does."""
    short, long = sorted((a, b), key=len)
    return not is_acronym(short, long) and (rival_answers(a, b) or is_list_part(short, long))


def select_shared_gap(runs: Sequence[Run]) -> Gap | None:
    """Return a conflict that any run reports, else None if any run has no gap, else the least severe gap."""
    gaps = sorted((run.gap for run in runs if run.gap), key=lambda gap: gap.kind)
    if gaps and gaps[-1].kind == GapKind.CONFLICT:
        return gaps[-1]
    return gaps[0] if len(gaps) == len(runs) else None


def count_informed_abstentions(evidence: Sequence[Passage], runs: Sequence[Run]) -> int:
    contexts = (run.request.passages for run in runs if run.raw_answer.abstained and run.request)
    return sum(all(any(p.contains(sentence) for p in context) for sentence in evidence) for context in contexts)


def extract_features(
    problem: Problem, runs: Sequence[Run], all_runs: Sequence[Run], dissent_count: int, is_first: bool
) -> ConfidenceFeatures:
    """Describe the answer that `runs` share. `dissent_count` of `all_runs` gave another answer or abstained."""
    question = problem.question
    # After its own facts, a model gives any answer a high probability, so only short runs' probabilities count.
    short_runs = (run for run in runs if run.request and run.request.reply == ReplyKind.SHORT)
    probabilities = [run.probability for run in short_runs if run.probability is not None]
    evidence = {sentence for run in runs for sentence in run.evidence}
    cited_text = "\n".join(sentence.titled_text for sentence in evidence)
    context = "\n".join(get_sentence_context(sentence, problem.documents) for sentence in evidence)
    question_stems = get_question_stems(question)
    is_non_english = not is_english(question, problem.documents)
    name_spans = [] if is_non_english else find_names(question)  # German capitalizes every noun.
    name_stems = get_stems(" ".join(question[start:end] for start, end in name_spans if start))
    has_unmatched_term = (
        name_stems - get_stems(context)
        or find_numbers(question) - find_numbers(context)
        or (has_negation(question) and not has_negation(cited_text))
    )
    term_weight = min(1.0, SHORT_QUESTION_TERMS / (len(question_stems) or 1))
    rechecks = (run for run in all_runs if run.request and run.request.is_recheck)
    attempt_probability = next((run.raw_answer.attempt_probability for run in rechecks), None)
    attempt_log_odds = (
        TYPICAL_ATTEMPT_LOG_ODDS if attempt_probability is None else compute_log_odds(attempt_probability)
    )
    return ConfidenceFeatures(
        log_odds=compute_log_odds(fmean(probabilities)) if probabilities else 0.0,
        is_first=is_first,
        is_agreed=len(runs) > 1,
        dissent=dissent_count / (len(runs) + dissent_count),
        has_gap=select_shared_gap(runs) is not None,
        term_coverage=len(question_stems & get_stems(cited_text)) / (len(question_stems) or 1),
        has_unmatched_term=term_weight if problem.kind == ProblemKind.QUESTION and has_unmatched_term else 0.0,
        is_derived=any(run.step and run.step.is_computed for run in runs),
        is_linked=any(len({sentence.document for sentence in run.evidence}) > 1 for run in runs),
        rejection_share=fmean(run.rejection is not None for run in all_runs),
        attempt_log_odds=attempt_log_odds - TYPICAL_ATTEMPT_LOG_ODDS,
        is_non_english=is_non_english,
    )
