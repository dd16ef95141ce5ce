"""The speed of `claimcut compare` on two runs of 10,000 questions, and simulated false-alarm rates.

python benchmarks/compare.py  # about five minutes
"""

import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, write_eval_log
from inspect_ai.scorer import Score, match

from claimcut.reports import Usage, load_run, write_records

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from scripted import scripted
from simulation import DESIGNS, VERIFIED_FALL, simulate_design, simulate_gate

QUESTION_COUNT, TRIALS, GATE_TRIALS = 10_000, 4_000, 2_000
COMPARE = "from claimcut.cli import main; main()"
# The quickest way to a bare p-value with the usual tools: no interval, cost or check of the pairing.
REFERENCE_PROGRAM = """
import sys
from inspect_ai.log import read_eval_log_sample_summaries
from scipy.stats import binomtest
old, new = (
    {one.id: one.scores["match"].value for one in read_eval_log_sample_summaries(path)} for path in sys.argv[2:]
)
is_correct = lambda value: value == "C" if isinstance(value, str) else value["em"] == 1
wins = sum(is_correct(new[key]) > is_correct(old[key]) for key in old)
losses = sum(is_correct(new[key]) < is_correct(old[key]) for key in old)
print(binomtest(wins, wins + losses).pvalue)
"""


def main() -> None:
    with TemporaryDirectory() as temporary_directory:
        measure_speed(Path(temporary_directory))
    print(f"\n| Design ({TRIALS:,} trials) | False alarms | If taken as independent | Covers a 10-point gap |")
    for name, design in DESIGNS.items():
        equal, different = simulate_design(design, TRIALS), simulate_design(design, TRIALS, gap=0.1)
        print(f"| {name} | {equal.rejection_rate:.1%} | {equal.naive_rejection_rate:.1%} | {different.coverage:.1%} |")
    print(f"\n| Questions ({GATE_TRIALS:,} trials) | Gate fails identical setups | Gate fails the fall of verified |")
    for count in (20, 50, 100):
        false_alarms, detections = simulate_gate(count, GATE_TRIALS), simulate_gate(count, GATE_TRIALS, VERIFIED_FALL)
        print(f"| {count} | {false_alarms:.1%} | {detections:.1%} |")


def measure_speed(directory: Path) -> None:
    task = Task([Sample("Which city is the capital of Norway?", target="Oslo")], scorer=match())
    [seed] = eval(task, model=scripted("Oslo"), log_dir=str(directory), display="none")
    print("| Input | claimcut: CPU s (wall) | inspect's reader and SciPy |")
    for title, is_claimcut_log in (("logs of another task", False), ("claimcut logs", True)):
        logs = [write_large_log(seed, directory / f"{is_claimcut_log}-{arm}.eval", is_claimcut_log) for arm in "ab"]
        print(f"| {title} | {time_command(COMPARE, logs)} | {time_command(REFERENCE_PROGRAM, logs)} |")
    print(f"| records | {time_command(COMPARE, write_records(list(map(load_run, logs)), directory, ['a', 'b']))} | |")


def write_large_log(seed: EvalLog, path: Path, is_claimcut_log: bool) -> Path:
    """Copies of one real sample, 40% of them right."""
    rng, log = random.Random(path.name), seed.model_copy(deep=True)
    assert seed.samples and log.results
    usage_scores = dict.fromkeys(Usage._fields, 100) | dict.fromkeys(
        ["truncated", "unreadable", "overflow", "failed"], 0
    )
    log.samples = []
    for number in range(QUESTION_COUNT):
        is_correct = rng.random() < 0.4
        value = {"em": float(is_correct), "f1": rng.random(), **usage_scores} if is_claimcut_log else "IC"[is_correct]
        metadata = {"content_hash": f"{number:016x}"} if is_claimcut_log else {}
        update = {"id": number, "input": f"Question {number}?", "metadata": metadata}
        log.samples.append(seed.samples[0].model_copy(update=update | {"scores": {"match": Score(value=value)}}))
    log.eval.dataset.sample_ids = list(range(QUESTION_COUNT))
    log.results.total_samples = log.results.completed_samples = QUESTION_COUNT
    write_eval_log(log, path)
    return path


def time_command(program: str, paths: list[Path]) -> str:
    """The best of three whole processes, start-up included."""
    times = []
    for _ in range(3):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([sys.executable, "-c", program, "compare", *paths], check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append((after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - start))
    return "{:.1f} ({:.1f})".format(*min(times))


if __name__ == "__main__":
    main()
