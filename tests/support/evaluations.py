"""Small evaluations whose right answer is Oslo."""

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample

from claimcut.scorers import answer, graph
from claimcut.solvers import single_shot

QUESTION = "Where was the founder of Fjell Bakery born?"
DOCUMENTS = [
    {"title": "Fjell Bakery", "text": "Fjell Bakery was founded by Kari Lund."},
    {"title": "Kari Lund", "text": "Kari Lund was born in Oslo."},
    {"title": "Bergen", "text": "Bergen is a rainy port."},
]


def build_task(solver=None, questions=1, documents=DOCUMENTS, **options):
    """Question N ends in "(N)", so that a server can single it out."""
    samples = [
        Sample(f"{QUESTION} ({number})", target="Oslo", id=number, metadata={"documents": documents})
        for number in range(1, questions + 1)
    ]
    return Task(samples, solver=solver or single_shot(), scorer=[answer(), graph()], **options)


def run_eval(model, solver=None, questions=1, documents=DOCUMENTS, task_options=None, **options):
    job = build_task(solver, questions, documents, **task_options or {})
    return eval(job, model=model, **{"display": "none", "log_realtime": False} | options)[0]


def get_scores(log, key):
    assert log.status == "success", log.error.message
    return [(sample.scores["answer"].value | sample.scores["graph"].value)[key] for sample in log.samples]


def get_warnings(log):
    events = [event for sample in log.samples for event in sample.events]
    return " ".join(event.message.message for event in events if event.event == "logger")
