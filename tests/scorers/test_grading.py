"""The general grading rules, which apply to users' own questions."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.data import Question, load_questions
from claimcut.scorers import grade_answer
from claimcut.scorers.grading import grade_text

# Each pair is "expected | prediction".
EQUAL = """
O’Brien | O'Brien
1990–1995 | 1990 - 1995
None | none
N/A | n/a
The Vell river. | “Vell River”
a low-paid job | Low paid job
J. K. Rowling | J.K. Rowling
U.S. Army | the US Army
Salt & Sons | **Salt and Sons**
Straße | STRASSE
ＡＢＣ１２ | abc-12
《史密斯与琼斯》 | 史密斯与琼斯
四所 公立学校 | 四所公立学校
? | ?
-40 | −40
.5 | 0.50
1,200 | 1200.0
1,234,567.5 | 1.234.567,5
16 000 | 16,000
51,6 % | 51.6 percent
7 | seven
21 days | twenty-one
2400000 | 2.4 million
2,000,000 | two million
$54.5 million | 54.5
$54.5 million | 54,500,000 dollars
$54.5 million | US$54.5m
-$5 | $-5
-5 | -$5
35 | 35 troops
35 yards | 35-yard
5 km | 5 kilometres
5km | 5
20 °C | 20 degrees Celsius
18.3% | 18.3
1993年 | 1993
13000 | 1.3万
22.58 | 22.5825
Oslo and Bergen | Bergen, Oslo
Oslo and Bergen and Lund | Lund, Oslo, and Bergen
red, green, blue | blue; red; green
1,200 and 5 | 5 and 1200
甲、乙 | 乙、甲
"""
DIFFERENT = """
1.5 | 15
-40 | 40
$2.50 | $250
3/4 | 34
3/4 | 3
10:30 | 10
C++ | C#
C++ | C
A+ | A-
A- | A
A | The
Vitamin A | Vitamin
.NET | NET
1.2.10 | 12.1.0
Python 3.10 | Python 3.1
8.005 | 8005
007 | 7
10² | 102
1½ | 11/2
<5 | >5
5 | >5
5 km | 5 miles
$5 | €5
4 | 4 million
4 million | 4 billion
4 million | 4 percent
4 million | 4 thousand
1.5 | 1.54
0.01 | 0.014
22.58 | 22.6
35 | 35 or 36
35 | not 35
6 October | 6
27 | 27 november
44 BC | 44
12 Angry Men | 12
One Direction | 1
49ers | 49
1990s | 1990
3-1 | 1-3
schön | schon
कम | काम
Paris, Texas | Texas, Paris
Oslo and Bergen | Oslo
Oslo and Bergen | Oslo, Oslo
Oslo and Bergen | Oslo, Bergen and Lund
"""


@pytest.mark.parametrize("pair", EQUAL.strip().splitlines())
def test_equivalent_answers_get_full_scores(pair):
    expected, prediction = pair.split(" | ")
    assert grade_text(prediction, [expected]) == (1, 1, 1)


@pytest.mark.parametrize("pair", DIFFERENT.strip().splitlines())
def test_different_answers_do_not_match(pair):
    expected, prediction = pair.split(" | ")
    assert grade_text(prediction, [expected]).em == 0


@pytest.mark.parametrize(
    ("question", "expected", "prediction", "em"),
    [
        ("How many million tonnes were sold?", "716.8", "716.8 million", 1),
        ("Wie viele Arten gibt es?", "160 Arten", "160", 1),
        ("In which order did they arrive?", "Ada and Hugo", "Hugo and Ada", 0),
        ("In which order did they arrive?", "Ada and Hugo", "Ada, Hugo", 1),
    ],
)
def test_question_determines_scale_unit_and_order(question, expected, prediction, em):
    assert grade_text(prediction, [expected], question=question).em == em


def test_unscaled_alias_does_not_accept_another_unit():
    assert [grade_text(text, ["4", "4 million"]).em for text in ("4", "$4,000,000", "4%")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("expected", "prediction", "f1"),
    [
        ("浪漫的莱茵河", "莱茵河", 2 / 3),
        ("丰田Corona", "Corona", 0.5),
        ("Dr Mara Voss", "Mara Voss", 0.8),
        ("C++", "C#", 0),
    ],
)
def test_f1_counts_words_or_characters_of_unspaced_scripts(expected, prediction, f1):
    assert grade_text(prediction, [expected]).f1 == pytest.approx(f1)


@pytest.mark.parametrize("rules", ["general", "hotpotqa", "musique"])
@pytest.mark.parametrize(
    ("expected", "prediction", "contains"),
    [("Oslo", "She was born in Oslo.", 1), ("15", "in 2015", 0), ("no", "not known", 0), ("Ada Roe", "Ada", 0)],
)
def test_contains_matches_whole_tokens(rules, expected, prediction, contains):
    assert grade_text(prediction, [expected], rules).contains == contains


def test_grade_answer_applies_the_rules_and_answerability_of_the_question():
    question = Question("1", "Q?", (), ("1.5",))
    assert grade_answer("15", question).em == 0
    assert grade_answer("15", replace(question, rules="hotpotqa")).em == 1
    assert grade_answer(None, question) == (0, 0, 0)
    unanswerable = replace(question, answers=(), answerable=False)
    assert (grade_answer(None, unanswerable), grade_answer("None", unanswerable)) == ((1, 1, 1), (0, 0, 0))


TEXT = st.lists(st.sampled_from([*"aA1 0.,-+$%&;²万?", "the ", " and ", "one", " million"]), max_size=8).map("".join)


@given(TEXT, TEXT)
def test_scores_are_bounded_and_reflexive(prediction, expected):
    em, f1, contains = grade_text(prediction, [expected])
    assert 0 <= em <= f1 <= 1 and em <= contains <= 1
    assert grade_text(expected, [expected]) == (1, 1, 1)


@given(st.decimals(-(10**9), 10**9, places=2), st.decimals(-(10**9), 10**9, places=2))
def test_numbers_match_only_if_equal(expected, prediction):
    assert grade_text(f"{prediction:,} tonnes", [str(expected)]).em == (prediction == expected)
    assert grade_text(f"{expected:,} tonnes", [str(expected)]).em == 1


@pytest.mark.parametrize(
    "name", "squad2 musique_contrast multihop_rag news_stream qasper drop tatqa xquad_de xquad_zh asqa".split()
)
def test_public_datasets_accept_each_gold_answer(shared_data, caplog, name):
    for question in load_questions(shared_data / name / "tune.jsonl"):
        assert question.rules == "general"
        assert all(grade_answer(answer, question) == (1, 1, 1) for answer in question.answers or [None])
        assert grade_answer("123456789", question).em == 0
    assert not caplog.text
