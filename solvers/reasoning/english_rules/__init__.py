"""Short-reply reasoners, which use rules on English wording. Only the two classes are used outside this package."""

from claimcut.solvers.reasoning.english_rules.claim_reasoner import ClaimReasoner
from claimcut.solvers.reasoning.english_rules.reasoner import RuleBasedReasoner

__all__ = ["ClaimReasoner", "RuleBasedReasoner"]
