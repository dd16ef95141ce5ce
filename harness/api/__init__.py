"""Answer a question or verify a claim on a user's documents. Reports are in `reports`, which is slower to import."""

from claimcut.api.functions import ask, ask_async, verify_claim, verify_claim_async
from claimcut.api.result import Result
from claimcut.documents.collection import Collection, load_collection

__all__ = ["Collection", "Result", "ask", "ask_async", "load_collection", "verify_claim", "verify_claim_async"]
