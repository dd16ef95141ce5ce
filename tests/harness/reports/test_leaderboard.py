import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from runs import make_run, save_records

from claimcut.errors import InputError
from claimcut.reports import build_leaderboard, format_leaderboard_html, format_leaderboard_markdown
from claimcut.reports.leaderboard_text import format_overview_markdown, render_overview_plot
from claimcut.reports.pairing import pair_runs
from claimcut.reports.ranking import rank_runs


def render_page(directory):
    leaderboard = build_leaderboard(directory)
    return format_leaderboard_html(leaderboard, render_overview_plot(leaderboard))


def make_scored_run(correct_count, **options):
    return make_run("1" * correct_count + "0" * (60 - correct_count), solver=f"s{correct_count}", **options)


def build_single_board(directory, *runs):
    save_records(directory, *runs)
    [board] = build_leaderboard(directory).boards
    return board


def test_rank_follows_score_and_beaten_by_follows_significance(tmp_path):
    runs = [*map(make_scored_run, (10, 40, 38, 12)), make_run("1" * 12 + "0" * 48, solver="t12")]
    board = build_single_board(tmp_path, *runs)
    assert [(entry.solver, entry.rank, len(entry.beaten_by)) for entry in board.entries] == [
        ("s40", 1, 0), ("s38", 2, 0), ("s12", 3, 2), ("t12", 3, 2), ("s10", 5, 2),
    ]  # fmt: skip
    assert re.findall(r"(\S+) \(n\.s\.\) \|", format_leaderboard_markdown(build_leaderboard(tmp_path))) == ["-3.3"]


@given(st.lists(st.text("01", min_size=12, max_size=12), min_size=2, max_size=5))
def test_higher_score_has_a_better_rank(score_digits):
    entries = rank_runs(pair_runs(list(map(make_run, score_digits)))).entries
    for one, other in product(entries, entries):
        assert (one.correct > other.correct) == (one.rank < other.rank)


def test_frontier_uses_dollars_only_when_every_run_has_a_price(tmp_path):
    cheap, expensive = make_scored_run(20, tokens=500, cost=0.001), make_scored_run(30, tokens=100, cost=0.01)
    board = build_single_board(tmp_path / "priced", cheap, expensive)
    assert (board.spend_unit, [entry.on_frontier for entry in board.entries]) == ("dollars", [True, True])
    board = build_single_board(tmp_path / "mixed", cheap, expensive, make_scored_run(10, tokens=None))
    assert (board.spend_unit, [entry.on_frontier for entry in board.entries]) == ("tokens", [True, False, False])


def test_risk_curve_is_ordered_by_status(tmp_path):
    run = make_run("0110", status=["unsupported", "verified", "contested", "contested"])
    [entry] = build_single_board(tmp_path, run).entries
    assert entry.risk_coverage == [(0.25, 0), (0.75, pytest.approx(1 / 3)), (1, 0.5)]


@pytest.mark.parametrize(("best", "dots"), [("verified", 1), ("contested", 0)])
def test_risk_plot_marks_the_verified_answers_only_if_there_are_any(tmp_path, best, dots):
    save_records(tmp_path, make_run("10", status=[best, "contested"]))
    page = render_page(tmp_path)
    assert page.partition('aria-label="Risk against coverage"')[2].count("verified-threshold") == dots


def describe_entries(ranking):
    return [(one.solver, one.n, one.correct, one.tokens, one.cut) for one in ranking.entries]


def test_shorter_run_is_ranked_against_the_best_run_cut_to_its_questions(tmp_path):
    board = build_single_board(tmp_path, make_run("110"), make_run("1001", solver="long"))
    assert describe_entries(board) == [("long", 4, 2, 400, False)]
    assert list(map(describe_entries, board.subsets)) == [
        [("single_shot", 3, 2, 300, False), ("long", 3, 1, 300, True)]
    ]
    assert "66.7% (n=3)" in format_overview_markdown([board])


def test_board_names_are_distinct(tmp_path):
    save_records(
        tmp_path,
        make_run("11111", dataset="squad2/test"),
        make_run("1111", dataset="drop/test"),
        make_run("111", dataset="drop/test", content="edited"),
        make_run("11", dataset="drop/tune"),
        make_run("1", dataset="squad2/test", setup_fields={"task": "claimcut/verify"}),
    )
    names = [board.name for board in build_leaderboard(tmp_path).boards]
    assert names == ["squad2", "drop, data 1", "drop, data 2", "drop/tune", "verify: squad2"]


@pytest.mark.parametrize("explicit_settings", [(None, None), (["checks"], [])])
def test_ablation_is_collapsed_even_if_it_scores_higher(tmp_path, explicit_settings):
    runs = [
        make_run(digits, settings={"checks": checks}, setup_fields={"explicit_settings": explicit})
        for digits, checks, explicit in zip(["11", "10"], [False, True], explicit_settings, strict=True)
    ]
    board = build_single_board(tmp_path, *runs)
    assert [entry.accuracy for entry in board.entries] == [0.5]
    assert [one.solver for one in board.ablations[0].entries] == ["single_shot checks=false", "single_shot checks=true"]
    assert "checks=false" not in format_leaderboard_markdown(build_leaderboard(tmp_path)).partition("<details>")[0]


def test_newer_code_is_the_main_run_and_older_code_is_marked(tmp_path):
    new_setup = {"code_digest": "new", "explicit_settings": [], "created": "2027-01-01T00:00:00+00:00"}
    old_runs = [make_run("111", model=model, setup_fields={"commit": "old"}) for model in ("x/a", "x/b")]
    board = build_single_board(tmp_path, *old_runs, make_run("100", model="x/a", setup_fields=new_setup))
    assert re.findall(r"[\d.]+%†?", format_overview_markdown([board])) == ["100.0%†", "33.3%"]
    assert [entry.setup.code_version for entry in board.ablations[0].entries] == ["old", "new"]
    assert re.search(r"Code \|.* old \|.* new \|", format_leaderboard_markdown(build_leaderboard(tmp_path)), re.S)


def test_earlier_task_version_is_never_ranked_with_the_latest(tmp_path):
    board = build_single_board(tmp_path, make_run("11"), make_run("10", solver="new", setup_fields={"task_version": 2}))
    assert [[one.solver for one in ranking.entries] for ranking in (board, *board.earlier_versions)] == [
        ["new"],
        ["single_shot"],
    ]


def test_kinds_verified_precision_and_declining(tmp_path):
    run = make_run(
        "101010",
        kind=list("aabbbb"),
        status=["verified"] * 2 + ["unsupported"] * 4,
        answerable=[True, True, False, True, False, False],
        scores=[{"abstained": float(digit)} for digit in "001110"],
    )
    [entry] = build_single_board(tmp_path, run).entries
    assert (entry.verified.accuracy, entry.declined.coverage) == (0.5, 0.5)
    assert (entry.declined.accuracy, entry.unanswerable_declined.value) == pytest.approx((2 / 3, 2 / 3))
    text = format_leaderboard_markdown(build_leaderboard(tmp_path))
    assert "Declined when unanswerable" in text
    assert re.search(r"50.0% \(n=4\) \| +50.0% \(n=2\)", text)


def test_closed_book_items_stay_out_of_grounding_rates(tmp_path):
    kinds, failures = ["swap", "swap", "closed_book", "closed_book"], [None, "truncated", None, "truncated"]
    run = make_run("1000", score="grounded", kind=kinds, failure=failures)
    for outcome in run.outcomes[2:]:
        outcome.scores.clear()
    board = build_single_board(tmp_path, run)
    assert (board.n, board.unscored, board.entries[0].accuracy, board.entries[0].cut) == (2, 2, 0.5, False)
    assert "leaving out 2" in format_leaderboard_markdown(build_leaderboard(tmp_path))


def test_grounding_rates_are_shown(tmp_path):
    save_records(tmp_path, make_run("1100", score="grounded", scores=[{"memorized": float(mark)} for mark in "0010"]))
    assert re.search(
        r"Grounded \| +Memorized.*50\.0% \(.*\) \| +25\.0%",
        format_leaderboard_markdown(build_leaderboard(tmp_path)),
        re.S,
    )


def test_unusable_log_is_named_without_its_path(tmp_path):
    (tmp_path / "cut.eval").write_text("")
    with pytest.raises(InputError, match="no usable run"):
        build_leaderboard(tmp_path)
    save_records(tmp_path, make_scored_run(10))
    page = render_page(tmp_path)
    assert "<li>cut.eval cannot be read" in page
    assert str(tmp_path) not in page


@pytest.mark.parametrize("correct_count", [0, 60])
def test_page_escapes_text_and_plots_extreme_scores(tmp_path, correct_count):
    save_records(
        tmp_path, make_scored_run(correct_count, model="x/<script>alert(1)<", dataset="<img src=x>", status="verified")
    )
    page = render_page(tmp_path)
    assert page.count("<svg") == 2
    assert not re.search(r'<script|<img|href="[^#]|url\([^#]', page)
    assert "&lt;img src=x&gt;" in page


def test_plot_labels_are_literal_text(tmp_path):
    save_records(tmp_path, make_run("10", solver="_a $x^2$ <b> 中\x1b"))
    assert ">_a $x^2$ &lt;b&gt; 中 </text>" in render_page(tmp_path)


def test_each_task_has_its_own_overview_that_links_to_its_boards(tmp_path):
    sets = [("multihop", "a", "1111"), ("verify", "b", "111"), ("multihop", "c", "11")]
    runs = [make_run(digits, setup_fields={"task": task, "dataset": dataset}) for task, dataset, digits in sets]
    save_records(tmp_path, *runs)
    page = render_page(tmp_path)
    links = [re.findall(r'href="#(\w+)">([^<]+)', table) for table in page.partition("<section")[0].split("<table")[1:]]
    assert links == [[("board1", "a"), ("board2", "c")], [("board3", "verify: b")]]
    assert re.findall(r'<section id="(\w+)">\s*<h2>([^<]+)', page) == [*links[0], *links[1]]
