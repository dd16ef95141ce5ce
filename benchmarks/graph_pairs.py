"""Classify labelled pairs of claims with the graph: python benchmarks/graph_pairs.py paws.tsv claim_pairs.jsonl"""

import csv
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from claimcut.graph_server import GraphStore

CLASSES = "merge", "conflict", "suggested", "apart"


def classify_pair(a: str, b: str) -> str:
    store = GraphStore()
    nodes = [{"id": name, "claim": claim, "type": "given"} for name, claim in (("a", a), ("b", b))]
    result = store.assert_graph("g", nodes, [])
    assert result["accepted_nodes"] == 2, result
    if result["auto_merged"] or result["contradictions_created"]:
        return "merge" if result["auto_merged"] else "conflict"
    return "suggested" if store.merge_duplicates("g")["suggested"] else "apart"


def count_classifications(path: Path) -> dict[str, Counter[str]]:
    """Count classes per label, for PAWS's TSV or for JSON lines with `a`, `b` and `expect`."""
    with path.open(encoding="utf-8") as file:
        if path.suffix == ".tsv":
            table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            rows = [(row["sentence1"], row["sentence2"], row["label"]) for row in table]
        else:
            rows = [(row["a"], row["b"], row["expect"]) for row in map(json.loads, file)]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for a, b, label in rows:
        counts[label][classify_pair(a, b)] += 1
    return counts


if __name__ == "__main__":
    print("file", "label", "pairs", *CLASSES, sep="\t")
    for path in map(Path, sys.argv[1:]):
        for label, counts in count_classifications(path).items():
            print(path.name, label, counts.total(), *(counts[name] for name in CLASSES), sep="\t")
