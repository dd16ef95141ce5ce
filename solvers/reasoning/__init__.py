"""The reasoners: one for each kind of reply."""

from claimcut.solvers.client import Caller
from claimcut.solvers.problem import Problem, ProblemKind
from claimcut.solvers.protocols import AnswerValidator, Reasoner
from claimcut.solvers.reasoning.argument_graph import GraphReasoner
from claimcut.solvers.reasoning.english_rules import ClaimReasoner, RuleBasedReasoner
from claimcut.solvers.reasoning.steps import StepsReasoner
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.runs import ReplyKind
from claimcut.solvers.settings import Settings


def create_reasoners(
    problem: Problem, index: PassageIndex, caller: Caller, settings: Settings
) -> tuple[dict[ReplyKind, Reasoner], AnswerValidator]:
    """Return the reasoners for `problem`, and the answer validator that they share."""
    short: ClaimReasoner | RuleBasedReasoner
    if problem.kind == ProblemKind.CLAIM:
        short = ClaimReasoner(problem, index, caller, settings)
    else:
        short = RuleBasedReasoner(problem, index, caller, settings.temp)
    steps, graph = StepsReasoner(problem, caller, short), GraphReasoner(problem, caller, short)
    return {ReplyKind.SHORT: short, ReplyKind.STEPS: steps, ReplyKind.GRAPH: graph}, short
