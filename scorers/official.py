"""Exact match and F1 by the rules of the benchmarks' own scorers. For scoring only: they equate 1.7 with 17."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from claimcut.data.records import Rules

PUNCTUATION_REMOVAL = str.maketrans("", "", string.punctuation)
ARTICLE = re.compile(r"\b(?:a|an|the)\b")
EXACT_MATCH_ONLY_ANSWERS = (["yes"], ["no"], ["noanswer"])


def compute_official_scores(prediction: str, accepted: Sequence[str], rules: Rules) -> tuple[float, float]:
    """Return exact match and F1, each the best over the accepted answers. 2Wiki follows HotpotQA's rules."""
    predicted, golds = tokenize_official(prediction), [tokenize_official(gold) for gold in accepted]
    return float(predicted in golds), max((_compute_official_f1(predicted, gold, rules) for gold in golds), default=0.0)


def compute_f1(shared: int, predicted: int, gold: int) -> float:
    return 2 * shared / (predicted + gold) if shared else 0.0


def tokenize_official(text: str) -> list[str]:
    return ARTICLE.sub(" ", text.lower().translate(PUNCTUATION_REMOVAL)).split()


def _compute_official_f1(predicted: list[str], gold: list[str], rules: Rules) -> float:
    if rules == "musique" and not predicted and not gold:
        return 1.0
    if rules == "hotpotqa" and (predicted in EXACT_MATCH_ONLY_ANSWERS or gold in EXACT_MATCH_ONLY_ANSWERS):
        return float(predicted == gold)
    return compute_token_f1(predicted, gold)


def compute_token_f1(predicted: list[str], gold: list[str]) -> float:
    return compute_f1((Counter(predicted) & Counter(gold)).total(), len(predicted), len(gold))
