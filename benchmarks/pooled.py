"""One paired test over several sets, on the questions that each pair of runs shares.

python benchmarks/pooled.py BASELINE ARM [BASELINE ARM]...
"""

import sys
from itertools import batched
from pathlib import Path

from claimcut.reports import load_run
from claimcut.reports.pairing import pair_runs
from claimcut.stats import compare_paired

baseline_scores, arm_scores, clusters = [], [], []
for paths in batched(sys.argv[1:], 2, strict=True):
    pairing = pair_runs([load_run(Path(path)) for path in paths], shared=True)
    baseline, arm = pairing.arms
    baseline_scores += baseline.correct
    arm_scores += arm.correct
    clusters += [f"{paths[0]}:{cluster}" for cluster in pairing.clusters]
result = compare_paired(arm_scores, baseline_scores, clusters)
low, high = result.interval
print(f"{result.n} questions: {result.difference:+.1%} ({low:+.1%} to {high:+.1%}), mid-p {result.p_value:.1g}")
