import pytest

from claimcut.solvers.language import get_question_stems, is_english
from claimcut.solvers.passages import Passage
from claimcut.solvers.reasoning.english_rules.question_parser import parse_question
from claimcut.solvers.retrieval.lexical import PassageIndex


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Was Ada Roe born in Leeds?", True),
        ("Who wrote Das Haus von Der Alten?", True),
        ("Tarn Mill builder", True),
        ("Who runs the café?", True),
        ("Was ist die Aufgabe der Mühle?", False),
        ("Was sind Wehre?", False),
        ("Was hat Ada Roe in Leeds eröffnet?", False),
        ("Кто построил мельницу?", False),
        ("Quelle est la capitale du canton ?", False),
        ("磨坊是谁建的？", False),
    ],
)
def test_language_is_told_by_function_words(question, expected):
    assert is_english(question) == expected


def test_german_question_is_not_read_as_yes_or_no_and_keeps_only_content_terms():
    question = "Was ist die Aufgabe der Mühle?"
    assert parse_question(question, PassageIndex([])).kind == "any"
    assert get_question_stems(question) == {"aufga", "muhle"}


@pytest.mark.parametrize(
    ("question", "document", "expected"),
    [
        ("Was verursacht Rost?", "Rost entsteht, wenn Eisen mit der Luft reagiert.", "any"),
        ("Was Ada Roe born in Leeds?", "Ada Roe was born in the city of Leeds.", "yes or no"),
    ],
)
def test_documents_decide_the_language_of_an_ambiguous_question(question, document, expected):
    assert parse_question(question, PassageIndex([Passage(0, "", document)])).kind == expected


def test_first_document_alone_does_not_decide_the_language():
    passages = [Passage(0, "", "Version 2.1"), Passage(1, "", "Rost entsteht, wenn Eisen mit der Luft reagiert.")]
    assert not is_english("Was verursacht Rost?", passages)
