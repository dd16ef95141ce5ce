"""What code reads from a question's wording and from an answer's source, without a model."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.graph_server.tokenization import find_words, normalize_phrase
from claimcut.solvers.passages import Passage, split_document
from claimcut.solvers.reasoning.english_rules.answer_validation import validate_answer
from claimcut.solvers.reasoning.english_rules.comparisons import parse_comparison
from claimcut.solvers.reasoning.english_rules.descriptions import expand_kinship_terms, find_first_hop
from claimcut.solvers.reasoning.english_rules.properties import match_property
from claimcut.solvers.reasoning.english_rules.question_parser import parse_question
from claimcut.solvers.reasoning.english_rules.values import is_same_entity, parse_date, parse_quantity
from claimcut.solvers.retrieval.lexical import PassageIndex
from claimcut.solvers.retrieval.linked_passages import rank_routes
from claimcut.solvers.runs import AnswerRejectedError, ReasoningStep


def build_index(*texts):
    return PassageIndex(Passage(number, "", text) for number, text in enumerate(texts))


INDEX = build_index(
    "Tarn Mill is a water mill in Leeds.", "Orsk Mill is a windmill, and not in Leeds.", "Ada Roe is here."
)
WORDS = "Who who the of that where X's or and Ada Roe Tarn Mill same first born is was , ? ( ) \" in 1850 é 東".split()
TEXTS = st.text() | st.lists(st.sampled_from(WORDS), max_size=16).map(" ".join)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("In what year was Tarn Mill built?", "year"),
        ("When did Ada Roe die?", "date"),
        ("How many sails has Orsk Mill?", "number"),
        ("Who built Tarn Mill?", "name"),
        ("Is Tarn Mill in Leeds?", "yes or no"),
        ("Which is older, Tarn Mill or Orsk Mill?", "choice"),
        ("Wer baute Tarn Mill?", "any"),
    ],
)
def test_parse_question_detects_answer_type(text, kind):
    assert parse_question(text, INDEX).kind == kind


@pytest.mark.parametrize(
    ("text", "hop"),
    [
        ("Where was the builder of Tarn Mill born?", "the builder of Tarn Mill"),
        ("Where did Ada Roe's husband study?", "Ada Roe's husband"),
        ("Who is the father of the Tarn Mill owner?", "the Tarn Mill owner"),
        ("Who coaches the team that Ada Roe plays for?", "the team that Ada Roe plays for"),
        ("Who married the actor who played Bo in Tarn Mill?", "the actor who played Bo in Tarn Mill"),
        ("Who is the paternal grandfather of Ada Roe?", "the father of Ada Roe"),
        ("Who is the builder of Tarn Mill?", None),
        ("Who was the head of Leeds when Tarn Mill burned?", None),
    ],
)
def test_find_first_hop_returns_innermost_description(text, hop):
    question = parse_question(expand_kinship_terms(text), INDEX)
    span = find_first_hop(question)
    assert (span and question.text[slice(*span)]) == hop


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Are Tarn Mill and Orsk Mill both in Leeds?", "no"),
        ("Which is a windmill, Tarn Mill or Orsk Mill?", "Orsk Mill"),
        ("Which is not a windmill, Tarn Mill or Orsk Mill?", None),
        ("Are Tarn Mill and Orsk Mill both haunted?", None),
    ],
)
def test_match_property_reads_each_entity_passage(text, answer):
    step = match_property(parse_question(text, INDEX), INDEX)
    assert (step and step.answer) == answer


def check_answer(question, source, answer):
    index = build_index(source)
    return validate_answer(answer, parse_question(question, index), index.passages, index)


@pytest.mark.parametrize(
    ("question", "source", "raw_answer", "answer"),
    [
        ("When was Ada born?", "Ada was born on 4 May 1850.", "1850", "4 May 1850"),
        ("In what year was Ada born?", "Ada was born on 4 May 1850.", "4 May 1850", "1850"),
        ("How many miles did Ada walk?", "Ada walked 15 mi.", "15 mi", "15"),
        ("Who employs Ada?", "Ada works for the Vell River Board (VRB).", "VRB", "Vell River Board"),
        ("Where does Ada live?", "Ada lives in Kessel County.", "Kessel", "Kessel County"),
        ("What is the first name of her son?", "Her son is Bo Lind.", "Bo", "Bo"),
    ],
)
def test_answer_is_expanded_to_source_span(question, source, raw_answer, answer):
    assert check_answer(question, source, raw_answer).answer == answer


@pytest.mark.parametrize(
    ("raw_answer", "reason"), [("Ada Roe", "repeats"), ("Oslo", "no shown sentence"), ("1850", "asks for a name")]
)
def test_invalid_answer_is_rejected(raw_answer, reason):
    with pytest.raises(AnswerRejectedError, match=reason):
        check_answer("Where was Ada Roe born?", "Ada Roe was born in Leeds in 1850.", raw_answer)


@pytest.mark.parametrize(
    ("source", "settles"),
    [
        ("Ada Roe was born in Leeds.", True),
        ("Leeds is the birthplace of Ada Roe.", True),
        ("Ada Roe once sang in Leeds.", False),
    ],
)
def test_sentence_without_relation_term_has_gap(source, settles):
    assert (check_answer("Where was Ada Roe born?", source, "Leeds").gap is None) == settles


@pytest.mark.parametrize(
    ("text", "values", "answer"),
    [
        ("Which was built first", ("1850", "1790"), "Orsk Mill"),
        ("Which is taller", ("30 m", "90 feet"), "Tarn Mill"),
        ("Which is shorter", ("30 m", "90 feet"), "Orsk Mill"),
        ("Which is heavier", ("900 kg", "2 tonnes"), "Orsk Mill"),
        ("Which has more people", ("1.2 million people", "9,400 workers"), "Tarn Mill"),
        ("Which has the smaller area", ("2 square miles", "4 km2"), "Orsk Mill"),
        ("Which is longer", ("30 m", "12 rooms"), None),
        ("Which was built first", ("1850", "May 1850"), None),
    ],
)
def test_code_compares_two_values(text, values, answer):
    comparison = parse_comparison(parse_question(f"{text}, Tarn Mill or Orsk Mill?", INDEX))
    assert (
        comparison.decide([ReasoningStep("", value, (Passage(0, "", f"It is {value} now."),)) for value in values])
        == answer
    )


def test_negated_comparison_is_not_parsed():
    assert parse_comparison(parse_question("Which was not built first, Tarn Mill or Orsk Mill?", INDEX)) is None


def test_values_compare_across_forms():
    assert parse_date("9 March 1850").subtract(parse_date("May 4, 1850")) < 0
    assert parse_date("1850").subtract(parse_date("May 1850")) == 0
    assert parse_date("300 BC").subtract(parse_date("200 BC")) < 0
    assert parse_quantity("2", "It is 2 km long.").amount > parse_quantity("900", "It is 900 feet long.").amount
    assert is_same_entity("Canada", "Canadian")
    assert not is_same_entity("Austria", "Australian")


@given(TEXTS)
def test_any_question_parses_and_routes(text):
    question = parse_question(text, INDEX)
    parse_comparison(question)
    match_property(question, INDEX)
    for start, end in filter(None, [*question.entities, find_first_hop(question)]):
        assert 0 <= start < end <= len(text)
    assert all(set(route) <= set(INDEX.passages) for route in rank_routes(text, INDEX))


@given(TEXTS, TEXTS)
def test_find_words_returns_matching_span(text, phrase):
    if span := find_words(text, phrase):
        assert normalize_phrase(phrase) in normalize_phrase(text[slice(*span)])


@given(st.lists(st.sampled_from(["Ada built it. ", "word " * 400, "\n\n", "x" * 2000]), max_size=8).map("".join))
def test_passages_keep_their_offsets_and_lose_no_text(text):
    passages = list(split_document(Passage(0, "", text)))
    assert all(text[one.start :].startswith(one.text) for one in passages)
    assert "".join("".join(one.text for one in passages).split()) == "".join(text.split())
