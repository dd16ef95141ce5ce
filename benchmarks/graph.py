"""CPU time of the argument graph against the textbook baseline, and at scale: python benchmarks/graph.py"""

import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import textbook_graph
from graph_workloads import Workload, build_dense_workload, build_realistic_workload

from claimcut.graph_server import GraphStore


def main() -> None:
    import scipy.optimize  # noqa: F401  (loaded once in a process, like the baseline's networkx)

    print("| Claims | Baseline | claimcut | Times as fast | Width |\n|---|---|---|---|---|")
    for claim_count, repeats in (60, 5), (300, 2), (1000, 1):
        workload = build_realistic_workload(claim_count)
        baseline_seconds = min(
            sum(time_operations(textbook_graph.GraphStore(), workload).values()) for _ in range(repeats)
        )
        claimcut_seconds = min(sum(time_operations(store := GraphStore(), workload).values()) for _ in range(repeats))
        bounds = store.support_width("g", workload.conclusion)["width_bounds"]
        columns = f"{baseline_seconds * 1000:.0f} ms | {claimcut_seconds * 1000:.1f} ms"
        print(f"| {claim_count} | {columns} | {baseline_seconds / claimcut_seconds:.0f} | {bounds} |")

    print("\n| Claims | Ingestion | For each claim | Slowest read, cold | Width |\n|---|---|---|---|---|")
    for claim_count in 1000, 10_000:
        workload = build_realistic_workload(claim_count)
        times = time_operations(store := GraphStore(), workload, cold=True)
        ingestion_seconds, slowest = times.pop("ingestion"), max(times, key=times.__getitem__)
        bounds = store.support_width("g", workload.conclusion)["width_bounds"]
        columns = f"{ingestion_seconds:.2f} s | {ingestion_seconds / claim_count * 1e6:.0f} µs"
        print(f"| {claim_count} | {columns} | {slowest}, {times[slowest]:.2f} s | {bounds} |")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"\nPeak memory of this process: {peak:.0f} MB")
    dense_seconds = sum(time_operations(GraphStore(), build_dense_workload()).values())
    print(f"Dense cyclic graph of 25 claims: {dense_seconds * 1000:.0f} ms")


def time_operations(store: Any, workload: Workload, cold: bool = False) -> dict[str, float]:
    """Return CPU seconds for ingestion and for each read. `cold` invalidates the cache before each read."""
    is_claimcut = isinstance(store, GraphStore)

    def ingest() -> None:
        if is_claimcut:
            store.add_documents("g", workload.documents)
        for nodes, edges in workload.runs:
            store.assert_graph("g", nodes, edges)

    reads = dict.fromkeys(
        ("check_structure", "critical_links", "support_width", "disputed_nodes"), (workload.conclusion,)
    )
    arguments: dict[str, tuple[str, ...]] = {**reads, "surviving_claims": ()}
    if is_claimcut:  # the baseline has no export or preview, and its ingestion already searched for duplicates
        arguments |= {"merge_duplicates": (), "export_graph": (), "preview_correction": ("r0n0",)}
    times = {"ingestion": measure_cpu_time(ingest)}
    for name, extra_arguments in arguments.items():
        if cold:
            store.add_documents("g", [name])
        times[name] = measure_cpu_time(partial(getattr(store, name), "g", *extra_arguments))
    return times


def measure_cpu_time(call: Callable[[], Any]) -> float:
    start = time.process_time()
    result = call()
    assert "error" not in (result or {}), result
    return time.process_time() - start


if __name__ == "__main__":
    main()
