import json
import re
import sys
from collections import Counter

import pytest
from inspect_ai import eval
from scripted import scripted
from solving import says

import claimcut
from claimcut.data.claims import load_claims
from claimcut.errors import InputError
from claimcut.reports import compare_runs, load_run
from claimcut.solvers import single_verdict, verification
from claimcut.solvers.profiles import SMALL_PROFILE
from claimcut.verify import verify

TEXTS = ["Mara Voss was born in Oslo in 1950.", "Kessel is a port with 84,200 people.", "Ines Aral did not study law."]


@pytest.mark.parametrize(
    ("claim", "reply", "verdict"),
    [
        ("Mara Voss was born in Oslo.", "yes", "supported"),
        ("Mara Voss was born in Bergen.", "no", "refuted"),
        ("Mara Voss was born in Oslo.", "unknown", "not_determinable"),
        ("Mara Voss was born in Bergen.", "yes", "not_determinable"),
        ("Mara Voss was born in 1951.", "yes", "not_determinable"),
        ("Mara Voss was born in Oslo.", "no", "not_determinable"),
        ("Ines Aral did study law.", "yes", "not_determinable"),
        ("Hugo Lind was born in Oslo.", "yes", "not_determinable"),
    ],
)
def test_verdict_requires_supporting_sentences(claim, reply, verdict):
    assert claimcut.verify_claim(claim, texts=TEXTS, model=scripted(says(reply)), reply="short").verdict == verdict


def test_graph_reply_verifies_verdict():
    nodes = [
        {"id": "a", "type": "given", "claim": TEXTS[0], "quote": TEXTS[0]},
        {"id": "c", "type": "conclusion", "claim": "She was not born in Bergen."},
    ]
    argument = {"nodes": nodes, "edges": [{"from": "a", "to": "c", "relation": "supports"}], "answer": "False"}

    def reply(prompt, config):
        _, is_claim, claim = prompt.rpartition("\nClaim: ")
        is_true = claim in TEXTS or "“False”" in claim
        return json.dumps({"verdict": "supported" if is_true else "refuted"} if is_claim else argument)

    result = claimcut.verify_claim("Mara Voss was born in Bergen.", texts=TEXTS, model=scripted(reply), reply="graph")

    assert (result.verdict, result.status, result.width) == ("refuted", "verified", 1)


def test_unreadable_reply_returns_no_verdict():
    result = claimcut.verify_claim("Mara Voss was born in Oslo.", texts=TEXTS, model=scripted("Bananas."))

    assert (result.verdict, result.failure) == (None, "unreadable")


def test_task_pairs_with_its_baseline(tmp_path):
    rows = "claim,evidence,label\nAda was born in Oslo.,Ada was born in Oslo.,SUPPORTS\n"
    (tmp_path / "claims.csv").write_text(rows + "Ada was born in 1950.,Ada was born in Oslo.,NOT ENOUGH INFO\n")
    options = {"model": scripted(says("yes")), "log_dir": str(tmp_path), "display": "none"}
    solvers = (single_verdict(), verification(reply="short"))
    logs = [eval(verify(str(tmp_path / "claims.csv")), solver=solver, **options)[0] for solver in solvers]

    baseline, arm = (load_run(tmp_path / log.location) for log in logs)
    (comparison,) = compare_runs(baseline, [arm]).comparisons

    assert (comparison.both, comparison.wins, comparison.losses) == (1, 1, 0)


def judge_by_last_term(prompt, config):
    """Says yes if the claim's last name or number is among the passages."""
    *passages, request = prompt.rpartition('{"answer"')[2].split("\n\n")
    claim = re.search(r'"(.*)"|Claim: (.*)', request)
    last = re.findall(r"[A-Z]\w+|\d+", claim[1] or claim[2])[-1] if claim else "absent"
    return says("yes" if last in " ".join(passages) else "no")


def test_correction_changes_verdicts_and_old_sentence_is_never_cited_again(tmp_path):
    options = {"model": scripted(judge_by_last_term), "log_dir": str(tmp_path), "display": "none"}
    (log,) = eval(verify("corrections"), solver=verification(reply="short"), limit=4, **options)

    scores = [sample.scores["correction"] for sample in log.samples]
    assert {score.value["stale_citation"] for score in scores} == {0}
    assert any("supported → refuted" in score.answer for score in scores)
    assert any("supported → supported" in score.answer for score in scores)


def test_ignored_correction_scores_stale_citation(tmp_path, monkeypatch):
    monkeypatch.setattr(
        sys.modules["claimcut.solvers.verification"], "revise_outcome", lambda outcome, *arguments: outcome
    )
    options = {"model": scripted(judge_by_last_term), "log_dir": str(tmp_path), "display": "none"}
    (log,) = eval(verify("corrections"), solver=verification(reply="short"), limit=4, **options)

    values = [sample.scores["correction"].value for sample in log.samples]
    assert not any(value["correct"] for value in values)
    assert any(value["stale_citation"] for value in values)


def test_public_claims_load(shared_data):
    fever = load_claims(shared_data / "claims" / "fever_symmetric.jsonl")

    assert Counter(claim.verdicts for claim in fever) == {("supported",): 354, ("refuted",): 354}
    assert set(Counter(claim.cluster for claim in fever).values()) == {4}
    assert len(load_claims(shared_data / "claims" / "wice.jsonl")) == 120


def test_unknown_label_error_names_row(tmp_path):
    (tmp_path / "claims.csv").write_text("claim,evidence,label\nA is B.,A is B.,maybe\n")

    with pytest.raises(InputError, match="row 2, field 'label'"):
        load_claims(tmp_path / "claims.csv")


@pytest.mark.parametrize(
    ("claim", "is_verified"),
    [("Vell bought Tarn Mill.", True), ("Tarn Mill bought Vell.", False), ("Vell sold Tarn Mill.", False)],
)
def test_small_model_verifies_only_claims_that_source_states(claim, is_verified, monkeypatch):
    monkeypatch.setattr("claimcut.solvers.client.caller.get_profile", lambda model: SMALL_PROFILE)
    model = scripted(says("yes"), probability=0.97)
    result = claimcut.verify_claim(claim, texts=["In 1990 Vell bought Tarn Mill."], model=model)
    assert (result.status == "verified") == is_verified


def test_moderate_probability_verifies_claim_that_passes_every_check(monkeypatch):
    monkeypatch.setattr("claimcut.solvers.client.caller.get_profile", lambda model: SMALL_PROFILE)
    model = scripted(says("yes"), probability=0.7)
    result = claimcut.verify_claim("Vell bought Tarn Mill.", texts=["In 1990 Vell bought Tarn Mill."], model=model)
    assert result.status == "verified"
