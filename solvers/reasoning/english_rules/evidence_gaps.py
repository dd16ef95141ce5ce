"""Signs that a sentence contains an answer without showing that it is the answer."""

import re

from claimcut.graph_server.tokenization import get_stems
from claimcut.solvers.reasoning.english_rules.question_parser import ParsedQuestion, mask_entities
from claimcut.solvers.runs import Gap, GapKind

_ANSWER_TYPE_PHRASE = re.compile(
    r"\b(?:which|what|the) (?!is\b|was\b)[a-z]+(?= (?:that|who|where) )|\b(?:which|what) [a-z]+", re.I
)
_SYNONYM_GROUPS = [
    get_stems(group)
    for group in (
        "born birth birthplace native",
        "die died dies death",
        "write wrote written writer author",
        "father mother parent son daughter child children",
        "spouse wife husband married marry",
        "build built builder",
        "founded established",
        "located based headquarters",
        "study studied educated graduated attended",
        "work works worked employer",
        "perform sung singer song album recorded",
    )
]


def find_evidence_gap(sentence: str, answer: str, question: ParsedQuestion) -> Gap | None:
    """Return why `sentence` does not establish `answer`, or None."""
    if re.search(rf"(?:\([^()]*|\bis an? ){re.escape(answer)}", sentence) and question.kind in ("year", "date"):
        return None  # Dates often stand without a verb: "Ada Roe (1850-1920)", "is a 1962 film".
    masked = mask_entities(question.text, question.entities).replace("X", " ")
    relation = get_stems(_ANSWER_TYPE_PHRASE.sub(" ", masked)) or get_stems(masked)
    relation = relation.union(*(group for group in _SYNONYM_GROUPS if group & relation))
    if relation and not relation & get_stems(sentence):
        return Gap(GapKind.UNCONFIRMED, "its source sentence has none of the words that were asked about")
    return None
