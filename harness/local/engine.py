"""The client of the worker process, which takes requests and returns completions.

OpenVINO holds the GIL for the whole of each step, so running it in a thread would stall inspect.
"""

import atexit
import itertools
import json
import subprocess
import sys
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from claimcut.local.messages import Completion, Request

if TYPE_CHECKING:
    from claimcut.local.weights import Weights


class EngineError(RuntimeError):
    """The embedded engine could not load the model or serve a request."""


class Engine:
    def __init__(self, weights: Weights) -> None:
        self._worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "claimcut.local.worker", json.dumps(asdict(weights), default=str)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._pending: dict[int, Future[Completion]] = {}
        self._request_ids = itertools.count()
        self._send_lock = threading.Lock()
        self._fatal_error: str | None = None
        threading.Thread(target=self._receive_messages, name="claimcut-engine", daemon=True).start()
        atexit.register(self.close)

    def submit_request(self, request: Request) -> Future[Completion]:
        """Queue `request`. Cancelling the future stops its generation."""
        request_id, future = next(self._request_ids), Future[Completion]()
        self._pending[request_id] = future
        future.add_done_callback(lambda done: self._send_message({"id": request_id}) if done.cancelled() else None)
        self._send_message({"id": request_id, "request": asdict(request)})
        if self._fatal_error:
            self._resolve_future(request_id, {"error": self._fatal_error})
        return future

    def close(self) -> None:
        self._worker.kill()
        self._worker.wait()

    def _send_message(self, message: dict[str, Any]) -> None:
        assert self._worker.stdin
        with self._send_lock, suppress(OSError):  # `_receive_messages` reports a worker that has exited.
            print(json.dumps(message), file=self._worker.stdin, flush=True)

    def _receive_messages(self) -> None:
        assert self._worker.stdout
        error = None
        for message in map(json.loads, self._worker.stdout):
            if "id" in message:
                self._resolve_future(message["id"], message)
            else:
                error = message["error"]
        self._fatal_error = error or f"it exited with code {self._worker.wait()}; the machine may be out of memory"
        for request_id in list(self._pending):
            self._resolve_future(request_id, {"error": self._fatal_error})

    def _resolve_future(self, request_id: int, message: dict[str, Any]) -> None:
        if future := self._pending.pop(request_id, None):
            with suppress(InvalidStateError):  # The caller has cancelled.
                if "error" in message:
                    future.set_exception(EngineError(f"The embedded engine failed: {message['error']}"))
                else:
                    future.set_result(Completion(**message["completion"]))


_ENGINES: dict[Weights, Engine] = {}


def get_engine(weights: Weights) -> Engine:
    """Return the one engine for `weights`, starting it on first use."""
    if weights not in _ENGINES:
        _ENGINES[weights] = Engine(weights)
    return _ENGINES[weights]


def stop_engine(weights: Weights) -> None:
    if engine := _ENGINES.pop(weights, None):
        engine.close()
