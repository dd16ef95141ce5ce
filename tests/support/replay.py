"""Replay a real model's recorded replies through today's solvers, graph and scorers, and gate the result.

python tests/support/replay.py           exits as `claimcut gate` does; needs no model
python tests/support/replay.py --accept  makes today's result the baseline
python tests/support/replay.py --record  asks the model again, through inspect's cache, and then accepts
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
from inspect_ai import eval
from inspect_ai.log import read_eval_log
from inspect_ai.model import Logprobs, ModelOutput, ModelUsage, get_model, get_model_info

from claimcut import solvers
from claimcut.cli.gate import command as gate
from claimcut.errors import InputError
from claimcut.local import DEFAULT_MODEL
from claimcut.local.weights import Weights
from claimcut.multihop import multihop
from claimcut.reports import add_provenance, load_run, write_records
from claimcut.reports.provenance import compute_digest

REPLAY_DIRECTORY = Path(__file__).parents[1] / "replay"
REPLIES = REPLAY_DIRECTORY / "replies.jsonl"
UNRECORDED_REPLY = ('{"answer": null}', "stop", 1, 1, None)
GATED = {"orchestrator": ("em", "verified_correct"), "single_shot": ("em",)}
# A replay has no noise, so no answer may be lost.
MARGINS = ("--max-drop=0", "--max-failure-rise=0", "--max-wrong-verified-rise=0")


@click.command(help=__doc__)
@click.option("--record", "recording", is_flag=True)
@click.option("--accept", is_flag=True)
@click.option("--model", default=DEFAULT_MODEL, show_default=True, help="The embedded model to record.")
def main(recording, accept, model):
    with TemporaryDirectory() as scratch:
        if recording:
            record_replies(model, scratch)
        logs, missing = replay_replies(scratch)
        verdicts = [] if recording or accept else [run_gate(name, log) for name, log in logs.items()]
        if missing:
            click.echo(f"{missing} calls are not in the recording. If that is intended, run --record.", err=True)
        if code := max([*verdicts, 2 * bool(missing)]):
            sys.exit(code)
        if recording or accept:
            write_records(
                [add_provenance(load_run(log)) for log in logs.values()], REPLAY_DIRECTORY, list(logs), force=True
            )


def record_replies(name, scratch):
    model, replies = get_model(name), {}
    for solver in GATED:
        for sample in read_eval_log(run_solver(model, solver, scratch, cache=True), resolve_attachments=True).samples:
            for event in (event for event in sample.events if event.event == "model"):
                output, usage = event.output, event.output.usage
                logprobs = output.choices[0].logprobs
                tokens = logprobs and [[one.token, round(one.logprob, 3)] for one in logprobs.content]
                reply = [output.completion, output.stop_reason, usage.input_tokens, usage.output_tokens, tokens]
                replies[get_call_key(event.input, event.config)] = reply
    info = get_model_info(model)
    header = {"model": str(model), "revision": info.snapshot, "context_length": info.context_length}
    rows = [header, *([key, *reply] for key, reply in sorted(replies.items()))]
    REPLAY_DIRECTORY.mkdir(exist_ok=True)
    REPLIES.write_text("".join(json.dumps(row) + "\n" for row in rows))


def replay_replies(scratch):
    """Each solver's log, and how many calls had no recorded reply. Those count as abstentions."""
    header, *rows = map(json.loads, REPLIES.read_text().splitlines())
    replies, missing = {key: reply for key, *reply in rows}, []

    async def generate(input, tools, tool_choice, config):
        if (key := get_call_key(input, config)) not in replies:
            missing.append(key)
        text, stop_reason, read, written, tokens = replies.get(key, UNRECORDED_REPLY)
        output = ModelOutput.from_content(header["model"], text, stop_reason)
        output.choices[0].logprobs = tokens and Logprobs(content=[{"token": t, "logprob": p} for t, p in tokens])
        output.usage = ModelUsage(input_tokens=read, output_tokens=written, total_tokens=read + written)
        return output

    # Requests depend on the provider, so it must be the embedded one, without its weights.
    weights = Weights(Path(), header["context_length"], revision=header["revision"])
    with patch("claimcut.local.weights.prepare", return_value=weights):
        model = get_model(header["model"], memoize=False)
    model.api.generate = generate
    return {solver: run_solver(model, solver, scratch) for solver in GATED}, len(missing)


def run_solver(model, solver, scratch, **options):
    [log] = eval(multihop, model=model, solver=getattr(solvers, solver)(), log_dir=scratch, display="none", **options)
    if log.status != "success":
        raise InputError(f"{solver} did not finish: {log.error.traceback if log.error else log.status}")
    return Path(log.location)


def run_gate(solver, log):
    """The worst exit code of the gate over the solver's scores."""
    codes = []
    for score in GATED[solver]:
        try:
            gate(["--baseline", str(REPLAY_DIRECTORY / f"{solver}.record.jsonl"), str(log), "--score", score, *MARGINS])
        except SystemExit as end:
            codes.append(end.code)
        click.echo(f"\n{solver}, {score}: exit {codes[-1]}\n")
    return max(codes)


def get_call_key(messages, config):
    sent = {"temperature", "seed", "max_tokens", "response_schema", "logprobs"}
    settings = config.model_dump(include=sent, exclude_none=True)
    return compute_digest([[(message.role, message.text) for message in messages], settings])


if __name__ == "__main__":
    main()
