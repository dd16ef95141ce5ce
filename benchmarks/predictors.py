"""Which measure of support best tells a right answer from a wrong one: the area under the ROC curve, 0.5 by chance.

python benchmarks/predictors.py RUN...
"""

import sys
from pathlib import Path

from scipy.stats import mannwhitneyu

from claimcut.reports import load_run

scores = [outcome.scores for path in sys.argv[1:] for outcome in load_run(Path(path)).outcomes]
print(f"{len(scores)} answers")
for key in ("verified", "confidence", "probability", "run_support", "support_width", "disjoint_paths", "vote_share"):
    right, wrong = (
        [row.get(key, 0) for row in scores if row.get("guess_correct", row["em"]) == outcome] for outcome in (1, 0)
    )
    print(f"{key}: {mannwhitneyu(right, wrong).statistic / len(right) / len(wrong):.2f}")
