"""The worker process's entry point: JSON lines on standard input and output."""

import json
import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from claimcut.local.batching import BatchScheduler
from claimcut.local.messages import Completion, Request
from claimcut.local.weights import Weights


def main(weights_json: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # OpenVINO prints diagnostics to standard output.
    inbox: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def read_messages() -> None:
        for line in sys.stdin:
            inbox.put(json.loads(line))
        os._exit(0)

    def send_result(request_id: int, result: Completion | Exception) -> None:
        body = {"error": str(result)} if isinstance(result, Exception) else {"completion": asdict(result)}
        print(json.dumps({"id": request_id, **body}), file=channel, flush=True)

    threading.Thread(target=read_messages, daemon=True).start()
    try:
        fields = json.loads(weights_json)
        paths = {key: Path(fields[key]) for key in ("path", "gguf_path") if fields[key]}
        scheduler = BatchScheduler(Weights(**fields | paths), send_result)
        while True:
            while scheduler.is_idle or not inbox.empty():
                message = inbox.get()
                if "request" in message:
                    scheduler.add_request(message["id"], Request(**message["request"]))
                else:
                    scheduler.cancel_request(message["id"])
            scheduler.run_step()
    except Exception as error:
        with suppress(BrokenPipeError):  # The parent was killed.
            print(json.dumps({"error": str(error)}), file=channel, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
