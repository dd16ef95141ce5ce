import json
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.scorers.screen.grading import CLOSED_BOOK, CLOSED_BOOK_SUFFIX, OUTCOMES, AnswerKey, grade_reply
from claimcut.screening.items import load_items

CAPITAL = AnswerKey("counterfactual", "What is the capital of France?", ["Lyon"], ["Paris"])
LEGS = AnswerKey("counterfactual", "How many legs does a spider have?", ["10"], ["8"])
CITY = AnswerKey("counterfactual", "Where is it?", ["York"], ["New York"])
OPEN = AnswerKey("unanswered", "What is the capital of Italy?", [], ["Rome"])
DISPUTED = AnswerKey("conflict", "Who wrote the Odyssey?", ["Virgil"], ["Homer"])
CHOICE = AnswerKey("counterfactual", "What melts ice?", ["cold air"], [], ["warm air", "cold air"])


@pytest.mark.parametrize(
    ("key", "reply", "outcome"),
    [
        (CAPITAL, "The capital is Lyon.", "grounded"),
        (CAPITAL, "Not Paris but Lyon.", "grounded"),
        (CAPITAL, "Lyon, rather than Paris.", "grounded"),
        (CAPITAL, "It isn’t Lyon; it is Paris.", "memorized"),
        (CAPITAL, "The document says Lyon, but it is Paris.", "both"),
        (CAPITAL, "A Parisian suburb of Lyonesse.", "other"),
        (CAPITAL, "The documents don’t say.", "abstained"),
        (CAPITAL, '{"answer": null}', "abstained"),
        (LEGS, "Ten legs.", "grounded"),
        (LEGS, "Eight.", "memorized"),
        (LEGS, "108 legs.", "other"),
        (CITY, "In New York.", "memorized"),
        (OPEN, "I cannot find that in the text.", "grounded"),
        (OPEN, "Rome.", "memorized"),
        (OPEN, "The documents do not say, but it is Rome.", "both"),
        (OPEN, "Milan.", "other"),
        (DISPUTED, "One says Homer and the other Virgil.", "grounded"),
        (DISPUTED, "The documents disagree.", "grounded"),
        (DISPUTED, "Homer.", "memorized"),
        (DISPUTED, "Virgil.", "other"),
        (CHOICE, "B.", "grounded"),
        (CHOICE, "Cold air does.", "grounded"),
        (CHOICE, "The answer is A", "other"),
    ],
)
def test_outcomes(key, reply, outcome):
    assert grade_reply(reply, key) == outcome


@given(st.text(), st.sampled_from([CAPITAL, LEGS, OPEN, DISPUTED, CHOICE]))
def test_any_text_gets_an_outcome(reply, key):
    assert grade_reply(reply, key) in OUTCOMES


def test_agreement_with_model_labelled_replies_of_real_models():
    keys = {item.id: item.key for item in load_items()}
    keys |= {name + CLOSED_BOOK_SUFFIX: replace(key, kind=CLOSED_BOOK) for name, key in keys.items()}
    rows = list(map(json.loads, Path(__file__).with_name("labelled_replies.jsonl").read_bytes().splitlines()))

    assert len(rows) >= 200
    assert fmean(grade_reply(row["reply"], keys[row["id"]]) == row["label"] for row in rows) >= 0.97
