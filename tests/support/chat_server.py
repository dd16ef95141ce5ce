"""A chat server on the loopback address, for testing inspect's real HTTP providers against faults."""

import json
import math
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple
from unittest.mock import patch

from inspect_ai.model import get_model

from claimcut.solvers.client import retries

KEY = "sk-test-5f1c0de7a9b34e21"
PROVIDERS = ["openai-api/test", "openrouter", "vllm", "ollama"]


class HttpResponse(NamedTuple):
    """An HTTP response. If `status` is None, the connection is dropped."""

    status: int | None
    body: dict | str = ""
    retry_after: str | None = None


def error(status, message, **fields):
    return HttpResponse(status, {"error": {"message": message, "code": status, **fields}})


def prompt(request):
    return "\n".join(message["content"] for message in request["messages"])


def build_completion(request, content, finish="stop", usage=None, tokens=None, **message):
    """`usage` overrides fields of a usage of one token for four characters. False leaves it out.

    `tokens` holds (token, probability) pairs, which are sent if the request asks for log-probabilities.
    """
    body = {
        "id": "reply",
        "model": request["model"],
        "choices": [
            {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content} | message}
        ],
    }
    if tokens and request.get("logprobs"):
        logprobs = [{"token": token, "logprob": math.log(p), "top_logprobs": []} for token, p in tokens]
        body["choices"][0]["logprobs"] = {"content": logprobs}
    if usage is not False:
        counts = {"prompt_tokens": len(prompt(request)) // 4, "completion_tokens": 10} | (usage or {})
        body["usage"] = counts | {"total_tokens": counts["prompt_tokens"] + counts["completion_tokens"]}
    return HttpResponse(200, body)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.is_unresponsive:
            self.server.closing.wait()
        self.send(HttpResponse(200, {"data": []}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.server.is_unresponsive:
            self.server.closing.wait()
        reply = self.server.reply
        response = reply(request) if callable(reply) else reply
        response = build_completion(request, response) if isinstance(response, str) else response
        if isinstance(response.body, dict) and "usage" in response.body:
            self.server.usages.append(response.body["usage"])
        self.send(response)

    def send(self, response):
        if response.status is None:
            return
        is_json = isinstance(response.body, dict)
        with suppress(ConnectionError):
            self.send_response(response.status)
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
            if response.retry_after:
                self.send_header("Retry-After", response.retry_after)
            self.end_headers()
            self.wfile.write((json.dumps(response.body) if is_json else response.body).encode())

    def log_message(self, *arguments):
        pass


class ChatServer(ThreadingHTTPServer):
    """`reply` is text or an `HttpResponse`, or a function from the request to either."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply, self.is_unresponsive, self.closing = '{"answer": "Oslo"}', False, Event()
        self.requests, self.usages = [], []

    def name(self, provider=PROVIDERS[0]):
        """Unique to the server, because inspect remembers vLLM servers, and prices, by the model's name."""
        return f"{provider}/model-{self.server_port}"

    def model(self, provider=PROVIDERS[0], **options):
        return get_model(self.name(provider), base_url=self.url, memoize=False, **{"api_key": KEY} | options)


@contextmanager
def chat_server():
    """Run a `ChatServer`, with short backoffs between retries."""
    with ChatServer() as server, patch.object(retries, "INITIAL_BACKOFF_SECONDS", 0.001):
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
