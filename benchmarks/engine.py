"""Time the embedded engine, OpenVINO's plain GGUF path and llama-server on the same Q8_0 weights.

python benchmarks/engine.py MODEL DATASET --llama-server PATH

Each request has about 700 prompt tokens and a greedy reply of at most 60. Loading and a first request are not timed.
"""

import os
import shlex
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import openai
import psutil
from workloads import build_prompt

from claimcut.data import load_questions
from claimcut.local.engine import Engine
from claimcut.local.gguf_writer import write_gguf
from claimcut.local.messages import Request
from claimcut.local.model_families import resolve_model_name
from claimcut.local.weights import download_checkpoint, prepare

PASSAGE_CHARACTERS = 2100
BATCH_SIZE = 6
LOAD_TIMEOUT_SECONDS = 300
LLAMA_SERVER_OPTIONS = (
    "-fa on -ctk f32 -ctv f32",
    "-fa on -ctk f32 -ctv f32 --spec-type ngram-simple --spec-ngram-simple-size-n 3 --spec-ngram-simple-size-m 8",
)


@contextmanager
def start_engine(weights):
    """Yield a function from messages and `max_tokens` to the counts of input and output tokens."""
    engine = Engine(weights)

    def generate_reply(messages, max_tokens):
        completion = engine.submit_request(Request(messages, max_tokens, temperature=0, seed=0)).result()
        return completion.input_tokens, completion.output_tokens

    try:
        yield generate_reply
    finally:
        engine.close()


@contextmanager
def start_llama_server(executable, gguf_path, options):
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    arguments = f"--port {port} -c {1024 * BATCH_SIZE} -np {BATCH_SIZE} -t {os.process_cpu_count()} {options}"
    command = [executable, "-m", gguf_path, *shlex.split(arguments)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    client = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="unused", max_retries=0)

    def generate_reply(messages, max_tokens):
        template_options = {"chat_template_kwargs": {"enable_thinking": False}}
        usage = client.chat.completions.create(
            model="model", messages=messages, max_tokens=max_tokens, temperature=0, extra_body=template_options
        ).usage
        return usage.prompt_tokens, usage.completion_tokens

    try:
        deadline = time.monotonic() + LOAD_TIMEOUT_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(openai.APIError):
                generate_reply([{"role": "user", "content": "Hello"}], 1)
                break
            time.sleep(0.5)
        yield generate_reply
    finally:
        server.kill()
        server.wait()


def get_child_cpu_seconds():
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def time_batches(generate_reply, batches, max_tokens):
    """Return a line with the tokens, the wall time and the server's CPU time for all of `batches`."""
    counts = []
    start, cpu_start = time.perf_counter(), get_child_cpu_seconds()
    for prompts in batches:
        with ThreadPoolExecutor(len(prompts)) as pool:
            counts += pool.map(generate_reply, prompts, [max_tokens] * len(prompts))
    seconds, cpu_seconds = time.perf_counter() - start, get_child_cpu_seconds() - cpu_start
    input_tokens, output_tokens = map(sum, zip(*counts, strict=True))
    return f"{seconds:.1f} s ({cpu_seconds:.1f} s CPU) for {input_tokens} prompt and {output_tokens} reply tokens"


@click.command(help=__doc__)
@click.argument("model_name")
@click.argument("dataset")
@click.option("--llama-server", help="The executable. Without it, that comparison is skipped.")
@click.option("--llama-options", multiple=True, default=LLAMA_SERVER_OPTIONS, help="One set of options to time.")
@click.option("--gguf", type=Path, help="Keep the GGUF file at this path between runs.")
@click.option("--only", help="Time only the contenders whose name starts with this.")
@click.option("--single", "single_count", default=3, help="Requests to time one at a time.")
@click.option("--batches", "batch_count", default=1, help="Batches of six requests to time.")
@click.option("--max-tokens", default=60, help="The limit for each reply. 1 times the prompts alone.")
def main(model_name, dataset, llama_server, llama_options, gguf, only, single_count, batch_count, max_tokens):
    repository = resolve_model_name(model_name)
    weights = prepare(repository)
    questions = load_questions(dataset)[: 1 + single_count + batch_count * BATCH_SIZE]
    prompts = [build_prompt(question, PASSAGE_CHARACTERS) for question in questions[1:]]
    workloads = {
        "one at a time": [[prompt] for prompt in prompts[:single_count]],
        "six at once": [prompts[i : i + BATCH_SIZE] for i in range(single_count, len(prompts), BATCH_SIZE)],
    }
    with TemporaryDirectory() as directory:
        gguf_path = gguf or Path(directory) / "model.gguf"
        if not gguf_path.exists():
            write_gguf(download_checkpoint(repository), gguf_path)
        contenders = {
            "embedded": start_engine(weights),
            "plain GGUF": start_engine(replace(weights, gguf_path=gguf_path, supports_prompt_lookup=False)),
        }
        for options in llama_options if llama_server else ():
            contenders[f"llama-server {options}"] = start_llama_server(llama_server, gguf_path, options)
        for name, contender in contenders.items():
            if name.startswith(only or ""):
                with contender as generate_reply:
                    generate_reply(build_prompt(questions[0], passage_characters=50), 4)
                    for workload, batches in workloads.items():
                        if batches:
                            print(
                                f"{name}, {workload}: {time_batches(generate_reply, batches, max_tokens)}", flush=True
                            )


if __name__ == "__main__":
    main()
