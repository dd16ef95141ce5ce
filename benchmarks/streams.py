"""Print the table and the learning curve of runs of the stream task, from their logs or records.

python benchmarks/streams.py RUN...
"""

import sys
from pathlib import Path
from statistics import fmean

from claimcut.rendering.formats import format_table
from claimcut.reports import find_runs, load_run
from claimcut.reports.labels import label_runs

HEAD = (
    *("Arm", "Accuracy", "Tokens", "Calls", "Correct per call", "Second half: tokens per correct"),
    *("Truncated", "Outdated", "Accuracy by quarter", "Tokens by quarter"),
)


def build_row(label, run):
    results = sorted(run.outcomes, key=lambda result: result.scores["position"])
    quarters = [results[len(results) * index // 4 : len(results) * (index + 1) // 4] for index in range(4)]
    second_half = quarters[2] + quarters[3]

    def sum_scores(key, part=results):
        return sum(result.scores.get(key, 0) for result in part)

    return [
        label,
        f"{sum_scores('em') / len(results):.0%}",
        f"{fmean(result.usage.tokens for result in results):,.0f}",
        f"{fmean(result.usage.calls for result in results):.2f}",
        f"{sum_scores('em') / sum(result.usage.calls for result in results):.3f}",
        f"{sum(result.usage.tokens for result in second_half) / (sum_scores('em', second_half) or 1):,.0f}",
        f"{sum(result.failure == 'truncated' for result in results) + sum_scores('curator_failures'):.0f}",
        f"{sum_scores('outdated_answer'):.0f}",
        ", ".join(f"{100 * sum_scores('em', part) / len(part):.0f}" for part in quarters),
        ", ".join(f"{fmean(result.usage.tokens for result in part):.0f}" for part in quarters),
    ]


if __name__ == "__main__":
    runs = [load_run(path) for path in find_runs(list(map(Path, sys.argv[1:])))]
    print(format_table(HEAD, list(map(build_row, label_runs(runs), runs, strict=True))))
