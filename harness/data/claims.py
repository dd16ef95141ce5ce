"""Loading of claim datasets: user-defined, FEVER-Symmetric, WiCE or generated."""

import re
from dataclasses import replace
from pathlib import Path

from claimcut.data.columns import normalize_column_name
from claimcut.data.documents import read_documents
from claimcut.data.files import reject_unknown_dataset
from claimcut.data.layouts import FIELDS as QUESTION_FIELDS
from claimcut.data.records import Claim, Document
from claimcut.data.row import Row
from claimcut.data.rows import read_rows

MAX_CLAIM_CHARACTERS = 900
"""The graph truncates longer claims, so two that differ only after this offset would merge."""

FIELDS = {
    "id": ("_id", "claim_id", "uid"),
    "claim": ("statement", "hypothesis", "claim_text", "assertion", "input"),
    "documents": ("evidence", "evidence_sentence", "premise", "source", *QUESTION_FIELDS["documents"]),
    "label": ("gold_label", "expected_verdict", "ground_truth", "verdict", "expected", "gold", "target", "answer"),
    "cluster": ("cluster_id",),
    "kind": ("type",),
    "supporting_sentences": (),
    "meta": (),
}
IGNORED_COLUMNS = ("sentence1", "sentence2", "evid", "gold_label")
LABELS = {
    ("supported",): "supported supports support true yes entailment entailed",
    ("refuted",): "refuted refutes refute false no contradiction contradicted contradicts",
    ("not_determinable",): "notdeterminable notenoughinfo notenoughinformation nei neutral unknown unverifiable",
    ("not_determinable", "refuted"): "notsupported unsupported partiallysupported notentailment",
}
_VERDICTS_BY_LABEL = {label: verdicts for verdicts, labels in LABELS.items() for label in labels.split()}

_SYMMETRIC_VARIANT_ID = re.compile(r"(\d+)000000[234]")
_TREEBANK_TOKENS = {"-LRB- ": "(", " -RRB-": ")", "-LSB- ": "[", " -RSB-": "]", "`` ": '"', " ''": '"'}


def load_claims(dataset: str | Path) -> list[Claim]:
    """Load a bundled set (`fictional`, `corrections`) or a file."""
    from claimcut.generator.claims import BUNDLED_SETS  # avoids an import cycle

    name = str(dataset)
    if name in BUNDLED_SETS:
        return BUNDLED_SETS[name]()
    reject_unknown_dataset(name, BUNDLED_SETS)
    claims: dict[str, Claim] = {}
    for number, row in enumerate(read_rows(name, FIELDS, IGNORED_COLUMNS), 1):
        claim = _parse_claim(row, str(number))
        if claims.setdefault(claim.id, claim) is not claim:
            raise row.error("id", f"{claim.id!r} is also the id of an earlier row. Make ids unique.")
    original_ids = {
        key: found[1] for key in claims if (found := _SYMMETRIC_VARIANT_ID.fullmatch(key)) and found[1] in claims
    }
    return _group_symmetric_claims(list(claims.values()), original_ids) if original_ids else list(claims.values())


def _parse_claim(row: Row, default_id: str) -> Claim:
    text, label = row.text("claim"), row.text("label")
    if len(text) > MAX_CLAIM_CHARACTERS:
        raise row.error("claim", f"longer than the limit of {MAX_CLAIM_CHARACTERS} characters. Split it into claims.")
    if normalize_column_name(label) not in _VERDICTS_BY_LABEL:
        raise row.error("label", f"expected supported, refuted or not determinable, found {label[:40]!r}.")
    documents = read_documents(row, "documents")
    meta = row.nested("meta") if row.has("meta") else None
    if "supporting_sentences" in row.values and isinstance(meta, dict):  # WiCE gives one web page, line by line
        documents = (Document("", "\n\n".join(document.text for document in documents)),)
        default_id = str(meta.get("id", default_id))
    return Claim(
        id=row.optional("id") or default_id,
        claim=text,
        documents=documents,
        verdicts=_VERDICTS_BY_LABEL[normalize_column_name(label)],
        cluster=row.optional("cluster"),
        kind=row.optional("kind"),
    )


def _group_symmetric_claims(claims: list[Claim], original_ids: dict[str, str]) -> list[Claim]:
    """Detokenize FEVER-Symmetric claims and make each group of four adjacent, so that `--limit` keeps groups whole."""
    groups: dict[str, list[Claim]] = {}
    for claim in claims:
        group = original_ids.get(claim.id, claim.id)
        documents = tuple(replace(document, text=_detokenize_text(document.text)) for document in claim.documents)
        plain = replace(claim, claim=_detokenize_text(claim.claim), documents=documents, cluster=claim.cluster or group)
        groups.setdefault(group, []).append(plain)
    return [claim for group in groups.values() for claim in group]


def _detokenize_text(text: str) -> str:
    for token, mark in _TREEBANK_TOKENS.items():
        text = text.replace(token, mark)
    return re.sub(r" (?=[.,;:!?](?: |$)|'s\b|n't\b)", "", text)
