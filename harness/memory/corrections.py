"""A person's corrections of source sentences: their preview and their storage."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from claimcut.data.row import SURROGATE
from claimcut.documents.collection import Collection, Paths, load_collection
from claimcut.documents.quotes import Quote, locate_quote
from claimcut.errors import InputError
from claimcut.graph_server.alignment import align_quote
from claimcut.graph_server.argument_graph import ArgumentGraph
from claimcut.graph_server.inputs import DocumentInput, EdgeInput, NodeInput
from claimcut.graph_server.tokenization import normalize_phrase
from claimcut.memory.file import MemoryFile
from claimcut.memory.patching import correct_collection, get_location
from claimcut.solvers.evidence.citation import cite_statement
from claimcut.solvers.memory.records import AnswerFact, HopFact, StoredCorrection, list_derivations
from claimcut.solvers.passages import MAX_UNSPLIT_CHARACTERS, Passage

MAX_AUTHOR_CHARACTERS = 100
CLOSEST_PASSAGES = 5
_LIST_MARKER = re.compile(r"(?:[-*+]|\d{1,3}[.)]) ")


@dataclass(frozen=True)
class CorrectionPreview:
    memory_path: Path
    memory_digest: str
    correction: StoredCorrection
    quotes: list[Quote]
    """The occurrences of the old sentence."""
    lost_facts: list[AnswerFact | HopFact]
    """The stored answers that lose their last support."""
    kept_facts: list[AnswerFact | HopFact]
    """Those that cite the sentence, but also have support without it."""


def preview_correction(
    old: str,
    new: str,
    files: Paths | Collection,
    *,
    memory: str | Path,
    author: str,
    title: str | None = None,
    everywhere: bool = False,
) -> CorrectionPreview:
    """Return what replacing `old` with `new` would do, and change nothing.

    Args:
        old: A sentence of `files`, or words that occur in only one sentence.
        new: The text that replaces `old`.
        files: Files and directories, or a collection. They are never written.
        memory: The memory file, which need not exist.
        author: Who makes the correction. Answers that cite it show this name.
        title: Only consider the passages with this heading or file name.
        everywhere: Supersede every copy of the sentence. Otherwise copies under several headings are refused.
    """
    old, new, author = (" ".join(text.split()) for text in (old, new, author))
    for name, text, limit in (
        ("OLD", old, MAX_UNSPLIT_CHARACTERS),
        ("NEW", new, MAX_UNSPLIT_CHARACTERS),
        ("The author", author, MAX_AUTHOR_CHARACTERS),
    ):
        if not normalize_phrase(text).strip() or len(text) > limit:
            raise InputError(f"{name} must have at least one word, and at most {limit:,} characters.")
        if SURROGATE.search(text):
            raise InputError(f"{name} has a byte that is not valid UTF-8. Type it again.")
    state = (memory_file := MemoryFile(memory)).read_memory()
    collection = correct_collection(
        files if isinstance(files, Collection) else load_collection(files), state.corrections
    )
    sentences, (start, end), is_unique = _select_sentences(old, title, everywhere, collection)
    text = sentences[0].text
    if normalize_phrase(old) == normalize_phrase(text):
        # Without the old sentence's list marker and final punctuation, it would run into its neighbors.
        marker, has_terminator = _LIST_MARKER.match(text), not new[-1].isalnum() or text[-1] not in ".!?。|"
        start, end = marker.end() if marker and not _LIST_MARKER.match(new) else 0, len(text) - (not has_terminator)
    new = " ".join((text[:start] + new + text[end:]).split())
    if new.split() == text.split():
        raise InputError(f"NEW leaves the sentence as it is: {text!r:.300}.")
    locations = tuple(dict.fromkeys(get_location(sentence, collection) for sentence in sentences))
    date = datetime.now(UTC).date().isoformat()
    correction = StoredCorrection(old=text, new=new, author=author, date=date, locations=locations, is_unique=is_unique)
    quotes = [locate_quote(collection.origins[one.document], one.start, one.start + len(one.text)) for one in sentences]
    facts = [
        record
        for record in state.records.values()
        if isinstance(record, AnswerFact | HopFact)
        and any(correction.supersedes(source) for sources in list_derivations(record) for source in sources)
    ]
    lost_facts = [fact for fact in facts if _loses_support(fact, correction)]
    kept_facts = [fact for fact in facts if fact not in lost_facts]
    return CorrectionPreview(memory_file.path, state.compute_digest(), correction, quotes, lost_facts, kept_facts)


def apply_correction(preview: CorrectionPreview) -> None:
    """Store the correction. Raise `InputError`, and change nothing, if the memory has changed since `preview`."""
    with MemoryFile(preview.memory_path).update_memory() as memory:
        if memory.compute_digest() != preview.memory_digest:
            raise InputError(
                f"{preview.memory_path} has changed since the preview. Nothing was applied. Preview again."
            )
        memory.corrections.append(preview.correction)
        memory.remove_superseded_derivations(preview.correction)


def _select_sentences(
    old: str, title: str | None, is_everywhere: bool, collection: Collection
) -> tuple[list[Passage], tuple[int, int], bool]:
    """Return the copies of the one sentence that contains `old`, its span in the first, and whether that is all."""
    phrase = normalize_phrase(old)
    documents = [document for document in collection.documents if phrase in normalize_phrase(document.text)]
    all_matches = [one for document in documents for one in document.sentences if align_quote(one.text, old)]
    matches = [one for one in all_matches if normalize_phrase(one.text) == phrase] or all_matches
    if title:
        names = {one: map(normalize_phrase, filter(None, get_location(one, collection))) for one in matches}
        exact = [one for one in matches if normalize_phrase(title) in names[one]]
        matches = exact or [one for one in matches if normalize_phrase(title) in normalize_phrase(one.title)]
    if not matches:
        closest = cite_statement(old, collection.index.search(old, CLOSEST_PASSAGES))
        hint = f" The closest is {closest[0].text!r:.300}." if closest else ""
        scope = f" under {title!r}" if title else ""
        raise InputError(f"No sentence of the files{scope} contains {old!r:.300}. Give words of one sentence.{hint}")
    sentence, text_count = matches[0], len({" ".join(one.text.split()) for one in matches})
    if text_count > 1 or (len({get_location(one, collection) for one in matches}) > 1 and not is_everywhere):
        examples = "; ".join(f"{one.text!r:.150} under {one.title!r:.80}" for one in matches[:3])
        remedy = "Give more words, or --title" if text_count > 1 else "Choose one with --title, or all with --all"
        raise InputError(f"{old!r:.100} is in {len(matches)} sentences: {examples}. {remedy}.")
    span = align_quote(sentence.text, old)
    assert span
    if align_quote(sentence.text[span[1] :], old):
        raise InputError(f"{old!r:.100} occurs twice in {sentence.text!r:.300}. Give more words.")
    return matches, span, all(one in matches for one in all_matches if one.text.split() == sentence.text.split())


def _loses_support(fact: AnswerFact | HopFact, correction: StoredCorrection) -> bool:
    derivations = list_derivations(fact)
    ids = {source: f"source{number}" for number, source in enumerate({one for group in derivations for one in group})}
    ids |= dict.fromkeys(filter(correction.supersedes, ids), "old")
    texts = {source_id: source.text for source, source_id in ids.items()}
    graph = ArgumentGraph()
    graph.add_documents([DocumentInput(text, source_id) for source_id, text in texts.items()])
    nodes = [NodeInput(key, f"{key}: {text}", "given", quote=text, document=key) for key, text in texts.items()]
    edges = [
        EdgeInput(ids[source], "answer", "supports", group=str(number))
        for number, sources in enumerate(derivations)
        for source in sources
    ]
    graph.assert_claims([*nodes, NodeInput("answer", "The stored answer holds.", "conclusion")], edges)
    return "answer" in graph.preview_correction("old").needs_review
