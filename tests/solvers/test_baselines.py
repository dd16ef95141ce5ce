import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import scripted
from solving import DOCUMENTS, in_turn, says, solve

from claimcut.solvers import best_route, closed_book, orchestrator, self_consistency, self_correction, single_shot
from claimcut.solvers.parsing import Answer
from claimcut.solvers.voting import count_votes, count_votes_needed, select_majority


@pytest.mark.parametrize(
    ("solver", "expected_indexes"), [(single_shot, [0, 1, 2, 3]), (best_route, [0, 2]), (closed_book, [])]
)
def test_one_greedy_call_on_right_documents(solver, expected_indexes):
    calls = []
    _, scores = solve(solver(), scripted("**Answer:** Oslo", calls))
    ((prompt, config),) = calls
    assert [i for i, document in enumerate(DOCUMENTS) if document["text"] in prompt] == expected_indexes
    assert (config.temperature, scores["em"]) == (0, 1)


def test_samples_have_their_own_seeds_and_spellings_vote_together():
    calls = []
    replies = map(says, ["Bergen", "Bergen", "oslo", "Oslo.", "OSLO", "Lund"])
    _, scores = solve(self_consistency(), scripted(in_turn(*replies), calls))
    assert (scores["em"], len({config.seed for _, config in calls})) == (1, 6)


def test_early_stopping_and_token_budget_set_number_of_samples():
    _, full = solve(self_consistency(early_stop=True), scripted(says("Oslo")))
    _, bought = solve(self_consistency(budget_tokens=9 * full["tokens"] // 4), scripted(says("Oslo")))
    assert (full["calls"], bought["calls"]) == (4, 9)


def test_self_correction_gives_its_second_answer():
    outcome, scores = solve(self_correction(), scripted(in_turn(says("Bergen"), "That is another firm.", says("Oslo"))))
    assert (outcome.answer, scores["calls"]) == ("Oslo", 3)


@given(
    st.lists(st.sampled_from([Answer("a"), Answer("b"), Answer(abstained=True), Answer(failure="failed")]), min_size=1)
)
def test_stopping_early_never_changes_winner(samples):
    seen = []
    while sample_count := count_votes_needed(count_votes(seen).values(), len(samples) - len(seen)):
        seen = samples[: len(seen) + sample_count]
    assert select_majority(seen) == select_majority(samples)


@pytest.mark.parametrize(
    ("solver", "settings", "expected_message"),
    [
        (orchestrator, {"n": 0}, "n=0"),
        (orchestrator, {"k": 7}, "k=7"),
        (orchestrator, {"budget_calls": 1}, "budget_calls=1"),
        (orchestrator, {"temp": -1}, "temp=-1"),
        (orchestrator, {"context": "all"}, "context='all'"),
        (orchestrator, {"reply": "long"}, "reply='long'"),
        (self_consistency, {"n": "six"}, "n='six'"),
    ],
)
def test_invalid_setting_error_names_value(solver, settings, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        solver(**settings)


def test_withdrawn_answer_is_still_best_guess():
    outcome, scores = solve(self_correction(), scripted(in_turn(says("Oslo"), "It is wrong.", says(None))))
    assert (outcome.answer, outcome.abstained, outcome.best_guess, scores["em"]) == (None, True, "Oslo", 1)


@pytest.mark.parametrize(("target", "reply", "em"), [("N/A", "N/A", 1), ("Unknown", "Oslo", 0), ("Oslo", "Unknown", 0)])
def test_abstention_phrase_can_be_expected_answer(target, reply, em):
    assert solve(single_shot(), scripted(says(reply)), target=target)[1]["em"] == em
