"""CPU time and memory of reading a question file into inspect samples, beside the usual alternatives.

Run `python benchmarks/readers.py`, on Linux. Each reading is a new process that has already imported inspect, as every
evaluation has. The best of three counts.
"""

import csv
import json
import multiprocessing
import os
import resource
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from inspect_ai.dataset import Sample, csv_dataset, json_dataset

from claimcut.data import load_samples
from claimcut.generator import generate

ROW_COUNTS = (500, 5_000)


def main() -> None:
    print("| File | Rows | " + " | ".join(READERS) + " |\n" + "|---" * (2 + len(READERS)) + "|")
    with tempfile.TemporaryDirectory() as directory:
        for row_count in ROW_COUNTS:
            for name, path in run_in_subprocess(write_files, Path(directory), row_count).items():
                cells = [measure_reader(reader, path, row_count) for reader in READERS]
                print(f"| {name} | {row_count:,} | " + " | ".join(cells) + " |", flush=True)


def write_files(directory: Path, row_count: int) -> dict[str, Path]:
    rows = [
        {"id": q.id, "question": q.question, "documents": [asdict(d) for d in q.documents], "answer": "Oslo"}
        for q in generate(row_count, seed=0)
    ]
    lines, table = directory / f"{row_count}.jsonl", directory / f"{row_count}.csv"
    lines.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with table.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | {"documents": json.dumps(row["documents"])} for row in rows)
    texts = directory / f"{row_count}-texts.jsonl"
    untitled = [row | {"documents": [document["text"] for document in row["documents"]]} for row in rows]
    texts.write_text("".join(json.dumps(row) + "\n" for row in untitled))
    return {"JSON Lines, titled documents": lines, "JSON Lines, plain texts": texts, "CSV, titled documents": table}


def measure_reader(reader: str, path: Path, row_count: int) -> str:
    seconds, megabytes, count = min(run_in_subprocess(time_single_read, reader, str(path)) for _ in range(3))
    assert count == row_count
    return f"{seconds:.2f} s, {megabytes} MB"


def run_in_subprocess(function: Callable[..., Any], *arguments: Any) -> Any:
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


def time_single_read(reader: str, path: str) -> tuple[float, int, int]:
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(HF_HOME=cache, HF_HUB_OFFLINE="1", HF_DATASETS_DISABLE_PROGRESS_BARS="1")
        before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
        count = len(READERS[reader](path))
        added_kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before  # in kilobytes on Linux
        return time.process_time() - start, added_kilobytes // 1024, count


def read_with_claimcut(path: str) -> list[Sample]:
    return load_samples(path)


def read_with_inspect(path: str) -> list[Sample]:
    return list((csv_dataset if path.endswith(".csv") else json_dataset)(path, build_plain_sample))


def read_with_datasets(path: str) -> list[Sample]:
    import datasets

    records = datasets.load_dataset("csv" if path.endswith(".csv") else "json", data_files=path, split="train")
    return [build_plain_sample(record) for record in records]


def build_plain_sample(record: dict[str, Any]) -> Sample:
    """The least that an alternative must do: no checks, synonyms or hash."""
    documents = record["documents"]
    metadata = {"documents": json.loads(documents) if isinstance(documents, str) else documents}
    return Sample(id=record["id"], input=record["question"], target=record["answer"], metadata=metadata)


READERS = {"claimcut": read_with_claimcut, "inspect": read_with_inspect, "datasets": read_with_datasets}

if __name__ == "__main__":
    main()
