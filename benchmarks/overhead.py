"""claimcut's own work for each question, beside inspect's for as many calls, against an instant loopback server.

python benchmarks/overhead.py DATASET [QUESTIONS...]
"""

import json
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from chat_server import KEY, chat_server


def build_reply(request):
    """The last name before the question, bare or with an argument that quotes its passage."""
    *passages, _ = request["messages"][-1]["content"].split("\n\n")
    quote = passages[-1].partition(": ")[2][:150] if passages else ""
    answer = [None, *re.findall(r"[A-Z][a-z]+ [A-Z][a-z]+", quote)][-1]
    nodes = [{"id": "a", "type": "given", "claim": quote, "quote": quote}, {"id": "c", "type": "conclusion"}]
    argument = {"nodes": nodes, "edges": [{"from": "a", "to": "c", "relation": "supports"}]}
    is_graph = '"nodes"' in request["messages"][0]["content"]
    return json.dumps((argument if is_graph else {}) | {"answer": answer})


def measure_cpu(name, url, dataset, questions, settings, calls=None):
    """CPU seconds, calls for each question, and peak megabytes. With `calls`, inspect alone makes that many."""
    from inspect_ai import eval, task_with
    from inspect_ai.model import get_model
    from inspect_ai.scorer import exact
    from inspect_ai.solver import solver

    from claimcut.multihop import multihop
    from claimcut.solvers import orchestrator

    @solver
    def bare_calls():
        async def solve(state, generate):
            documents = state.metadata["documents"][: 2 if settings["context"] == "routes" else None]
            text = "\n\n".join([*(f"{d['title']}: {d['text']}" for d in documents), state.input_text])
            for _ in range(calls[state.sample_id]):
                state.output = await get_model().generate(text)
            return state

        return solve

    task, model = multihop(dataset), get_model(name, base_url=url, api_key=KEY)
    samples = [task.dataset[n % len(task.dataset)].model_copy(update={"id": n + 1}) for n in range(questions)]
    arm = {"solver": bare_calls(), "scorer": exact()} if calls else {"solver": orchestrator(**settings)}
    with TemporaryDirectory() as logs:
        start = time.process_time()
        (log,) = eval(task_with(task, dataset=samples, **arm), model, log_dir=logs, display="none")
        seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        assert log.status == "success", log.error
        call_counts = calls or {score.sample_id: int(score.value["calls"]) for score in log.reductions[0].samples}
    return seconds, call_counts, peak


def measure_in_subprocess(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure_cpu, *arguments).result()


if __name__ == "__main__":
    dataset, *sizes = sys.argv[1:]
    print("| Setting | Questions | Calls | inspect alone | Added by claimcut | Peak memory |\n|---|" + "---:|" * 5)
    with chat_server() as server:
        server.reply = build_reply
        for size in map(int, sizes or [200]):
            for label, settings in (
                ("routes, short", {"context": "routes", "reply": "short"}),
                ("full, graph", {"context": "full", "reply": "graph"}),
            ):
                total_seconds, calls, peak = measure_in_subprocess(server.name(), server.url, dataset, size, settings)
                inspect_seconds, _, _ = measure_in_subprocess(server.name(), server.url, dataset, size, settings, calls)
                server.requests.clear()
                times = " | ".join(
                    f"{1000 * seconds / size:.0f} ms" for seconds in (inspect_seconds, total_seconds - inspect_seconds)
                )
                print(
                    f"| {label} | {size:,} | {sum(calls.values()) / size:.1f} | {times} | {peak:.0f} MB |", flush=True
                )
