import json
import random
from contextlib import suppress

import pytest
from click.testing import CliRunner
from inspect_ai import eval
from scripted import scripted
from solving import says, solve

from claimcut.calibration import Observation, certify_threshold, select_decline_threshold
from claimcut.cli import main
from claimcut.errors import InputError
from claimcut.multihop import multihop
from claimcut.solvers import orchestrator


@pytest.mark.parametrize(("lowest_accuracy", "highest_accuracy"), [(0.5, 1.0), (0.85, 0.94), (0.89, 0.89)])
def test_certified_precision_holds_in_95_percent_of_runs(lowest_accuracy, highest_accuracy):
    """Accuracy rises linearly with a uniform confidence, so the true precision above a threshold is known."""
    generator, slope = random.Random(0), highest_accuracy - lowest_accuracy
    true_precisions = []
    for _ in range(200):
        confidences = [generator.random() for _ in range(1000)]
        observations = [Observation(c, True, generator.random() < lowest_accuracy + slope * c) for c in confidences]
        with suppress(InputError):
            true_precisions.append(lowest_accuracy + slope * (1 + certify_threshold(observations, 0.9).threshold) / 2)
    assert sum(precision < 0.9 for precision in true_precisions) <= 10
    assert len(true_precisions) > 100 or highest_accuracy < 1


@pytest.mark.parametrize(("correct", "wrong", "cause"), [(20, 0, "too small"), (150, 150, "too weak")])
def test_uncertifiable_precision_error_names_cause(correct, wrong, cause):
    observations = [Observation(0.97, True, True)] * correct + [Observation(0.97, True, False)] * wrong
    with pytest.raises(InputError, match=cause):
        certify_threshold(observations, 0.9)


def test_decline_threshold_separates_unanswerable_questions():
    observations = [Observation(0.31, False, False, is_answerable=False), Observation(0.46, False, True)]
    assert select_decline_threshold(observations, maximum=0.8) == 0.45
    assert select_decline_threshold(observations, maximum=0.4) == 0.4


def test_command_writes_thresholds_that_solver_applies(tmp_path):
    rows = [
        {"question": f"Where was Ada{n} born?", "documents": [f"Ada{n} was born in Oslo."], "expected_answer": "Oslo"}
        for n in range(8)
    ]
    (tmp_path / "questions.json").write_text(json.dumps(rows))
    model, path = scripted(says("Oslo"), probability=0.95), tmp_path / "calibration.json"
    solver = orchestrator(reply="short", context="routes", requestion=False)
    eval(
        multihop(str(tmp_path / "questions.json")),
        solver=solver,
        model=model,
        log_dir=str(tmp_path / "logs"),
        display="none",
    )

    def calibrate(precision, output_path):
        return CliRunner().invoke(
            main, ["calibrate", str(tmp_path / "logs"), "--precision", precision, "--out", str(output_path)]
        )

    assert (calibrate("0.9", path).exit_code, path.exists()) == (2, False)
    assert calibrate("0.5", tmp_path / "questions.json").exit_code == 2
    assert "8 of 8 right" in calibrate("0.5", path).output

    def get_status(**changes):
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))
        solver = orchestrator(reply="short", context="routes", requestion=False, calibration=str(path))
        return solve(solver, model, rows[0]["question"], rows[0]["documents"])[0].support.status

    assert get_status(decline_threshold=0.1) == "verified"
    assert get_status(verified_threshold=1) == "contested"
    assert get_status(decline_threshold=1) == "unsupported"
    with pytest.raises(AssertionError, match="not for mockllm/model"):
        get_status(model="ollama/other")
