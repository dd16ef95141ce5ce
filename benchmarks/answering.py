"""Correct answers for each token and each second, from logs of `claimcut/multihop` that were made without a cache.

python benchmarks/answering.py LOG...

A run's time is from the start of its first sample to the end of its last, so it includes loading the model.
"""

import sys
from datetime import datetime
from statistics import fmean

from inspect_ai.log import read_eval_log

from claimcut.rendering.formats import format_table

HEAD = ("Set", "Solver", "Questions", "Correct", "Tokens", "Seconds", "Correct per 100,000 tokens", "Correct per hour")


def build_row(path):
    log = read_eval_log(path)
    samples, question_count = log.samples, len(log.samples)
    accuracy, tokens = (fmean(sample.scores["answer"].value[key] for sample in samples) for key in ("em", "tokens"))
    start = min(datetime.fromisoformat(sample.started_at) for sample in samples)
    end = max(datetime.fromisoformat(sample.completed_at) for sample in samples)
    seconds = (end - start).total_seconds() / question_count
    return [
        *(log.eval.dataset.name, log.plan.steps[0].solver, str(question_count), f"{accuracy:.0%}", f"{tokens:,.0f}"),
        *(f"{seconds:.1f}", f"{100_000 * accuracy / tokens:.0f}", f"{3600 * accuracy / seconds:.0f}"),
    ]


if __name__ == "__main__":
    print(format_table(HEAD, list(map(build_row, sys.argv[1:]))))
