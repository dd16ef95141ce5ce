"""Time recall from a memory of many records, and reading and committing its file.

python benchmarks/recall.py CORPUS [RECORD_COUNT]

The records are built from the corpus's sentences: half are answers, and half are hop facts.
"""

import random
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

from claimcut import load_collection
from claimcut.graph_server.tokenization import find_names, normalize_phrase
from claimcut.memory import MemoryFile
from claimcut.solvers.memory.procedure import Action
from claimcut.solvers.memory.reader import MemoryOptions, MemoryReader
from claimcut.solvers.memory.records import AnswerFact, HopFact
from claimcut.solvers.memory.sources import compute_subject_digest, describe_sources
from claimcut.solvers.memory.store import Changes, Memory, MemorySnapshot
from claimcut.solvers.runs import Hop

QUERY_COUNT = 200


def generate_records(collection):
    sentences = {sentence.text: sentence for document in collection.documents for sentence in document.sentences}
    for number, sentence in enumerate(sentence for sentence in sentences.values() if find_names(sentence.text)):
        name, sources = sentence.text[slice(*find_names(sentence.text)[-1])], describe_sources([sentence])
        hop, fields = Hop(normalize_phrase(name).strip(), f"role {number} of _"), {"answer": name, "is_confirmed": True}
        digest = compute_subject_digest(hop.subject, collection.index)
        yield HopFact(hop=hop, sources=sources, subject_digest=digest, anchors=(Action.RETRIEVE,), **fields)
        yield AnswerFact(question=sentence.text, derivations=(sources,), anchors=(Action.RETRIEVE,), **fields)


def print_times(name, function, items):
    times = []
    for item in items:
        start = time.process_time()
        function(item)
        times.append(1000 * (time.process_time() - start))
    print(f"{name}: median {median(times):.1f} ms, maximum {max(times):.1f} ms of CPU")


def main(corpus, record_count="10000"):
    collection, memory = load_collection(corpus), Memory()
    memory.apply_changes(Changes(list(islice(generate_records(collection), int(record_count)))))
    records = random.Random(0).sample(list(memory.records.values()), 2 * QUERY_COUNT)
    print(f"{len(memory.records):,} records")

    def create_reader(question):
        return MemoryReader(memory, question, collection.index, MemoryOptions(procedure=True))

    hops = [record.hop for record in records if isinstance(record, HopFact)]
    questions = [record.question for record in records if isinstance(record, AnswerFact)]
    print_times("Recall of a hop", lambda hop: next(create_reader("").recall_hop(hop), None), hops)
    print_times("Recall for a question", lambda text: create_reader(text).recall_evidence(), questions)
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "memory.json")).write_text(data := memory.create_snapshot().model_dump_json())

        def commit_question(_):
            with MemoryFile(path).update_memory() as stored:
                stored.apply_changes(Changes())

        print_times("First read", lambda _: Memory.from_snapshot(MemorySnapshot.model_validate_json(data)), range(3))
        print_times(f"Commit of {len(data) / 1e6:.1f} MB", commit_question, range(5))


if __name__ == "__main__":
    main(*sys.argv[1:])
