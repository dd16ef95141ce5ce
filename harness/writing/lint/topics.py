"""Whether a text covers a topic of the brief, or makes a claim that the brief forbids."""

import re

from claimcut.graph_server.tokenization import get_stems, has_negation
from claimcut.solvers.language import get_question_stems

MIN_TOPIC_COVERAGE = 0.6


def covers_topic(text: str, topic: str) -> bool:
    stems = get_question_stems(topic)
    return len(stems & get_stems(text)) >= MIN_TOPIC_COVERAGE * len(stems)


def mentions_topic(text: str, topic: str) -> bool:
    stems = get_stems(topic)
    return bool(stems) and stems <= get_stems(text)


def makes_claim(text: str, claim: str) -> bool:
    """Return whether `text` has all terms of `claim`, and does not deny it."""
    stems, clauses = get_stems(claim), re.split(r"[,;]| (?:and|but|while|although|because) ", text)
    is_negated = any(has_negation(clause) for clause in clauses if stems & get_stems(clause))
    return mentions_topic(text, claim) and is_negated == has_negation(claim)
