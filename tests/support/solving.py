"""Run a solver on a few documents, through inspect, and read what it concluded."""

import json
import math
import tempfile

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import Logprobs, ModelOutput

from claimcut.scorers import answer, graph
from claimcut.solvers.outcome import Outcome

QUESTION = "In which city was the founder of Halden Labs born?"
DOCUMENTS = [
    {
        "title": "Halden Labs",
        "text": "Halden Labs is a maker of sensors. Halden Labs was founded by Mara Voss in 1987.",
    },
    {"title": "Nordex", "text": "Nordex builds turbines. Its founder, Ines Aral, was born in Bergen."},
    {"title": "Mara Voss", "text": "Mara Voss is a chemist. She was born in Oslo in 1950. She studied in Lund."},
    {"title": "Kessel", "text": "Kessel is a port on the Vell. It has 84,200 people."},
]


def solve(solver, model, question=QUESTION, documents=DOCUMENTS, target="Oslo", **options):
    """The outcome, and the two scorers' values in one dict."""
    task = Task(
        [Sample(question, target=target, metadata={"documents": documents})], solver=solver, scorer=[answer(), graph()]
    )
    with tempfile.TemporaryDirectory() as logs:
        (log,) = eval(task, model=model, log_dir=logs, display="none", log_realtime=False, **options)
        assert log.status == "success", log.error
        (sample,) = log.samples
    return Outcome(**sample.store["claimcut:outcome"]), sample.scores["answer"].value | sample.scores["graph"].value


def says(answer):
    return json.dumps({"answer": answer})


def says_with(answer, probability, opening=""):
    """A reply with log-probabilities. Those of its form are low, and must not count."""
    tokens = [(opening + '{"', 0.1), ("answer", 0.1), ('":', 1), (' "', 0.1), (answer, probability), ('"}', 1)]
    output = ModelOutput.from_content("mockllm/model", opening + says(answer))
    output.choices[0].logprobs = Logprobs(content=[{"token": token, "logprob": math.log(p)} for token, p in tokens])
    return output


def in_turn(*replies):
    """A script that gives these replies one after another, and then the last one again."""
    queue = list(replies)
    return lambda prompt, config: queue.pop(0) if len(queue) > 1 else queue[0]
