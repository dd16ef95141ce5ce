"""A collection with a memory's corrections in place of the sentences that they supersede."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import PurePath

from claimcut.documents.blocks import SourceFile
from claimcut.documents.collection import Collection
from claimcut.documents.quotes import Patch
from claimcut.graph_server.tokenization import normalize_phrase
from claimcut.rendering.sanitization import sanitize_line
from claimcut.solvers.corrections import Correction
from claimcut.solvers.memory.records import Location, StoredCorrection
from claimcut.solvers.passages import Passage

logger = logging.getLogger(__name__)


def get_location(sentence: Passage, collection: Collection) -> Location:
    origin = collection.origins[sentence.document]
    return Location(PurePath(origin.file.name).name, origin.heading, sentence.title)


def correct_collection(collection: Collection, corrections: Sequence[StoredCorrection]) -> Collection:
    """Return a corrected copy of `collection`, in which quotes of a correction name its author as their file."""
    if not corrections:
        return collection
    if (cached := collection.corrected) and cached[0] == tuple(corrections):
        return cached[1]
    lists = {name: list(getattr(collection, name)) for name in ("files", "documents", "origins", "warnings")}
    result, file_names = replace(collection, corrected=None, **lists), {PurePath(f.name).name for f in collection.files}
    texts = [" ".join(document.text.split()) for document in result.documents]
    for number, stored in enumerate(corrections, 1):
        old = " ".join(stored.old.split())
        documents = [document for document, text in zip(result.documents, texts, strict=True) if old in text]
        sentences = _select_superseded_sentences(stored, documents, result)
        file = SourceFile(f"correction {number} by {stored.author}, {stored.date}", stored.new)
        for sentence in reversed(sentences):
            _patch_document(result, sentence, file)
            texts[sentence.document] = " ".join(result.documents[sentence.document].text.split())
        is_expected = any(location.file in file_names for location in stored.locations)
        if sentences:
            result.files.append(file)
        elif is_expected and not any(stored.new in text for text in texts):
            message = f"{file.name} no longer applies, because its sentence has changed: “{stored.old[:200]}”"
            result.warnings.append(sanitize_line(message))
            logger.warning("%s", result.warnings[-1])
    collection.corrected = tuple(corrections), result
    return result


def _select_superseded_sentences(
    correction: StoredCorrection, documents: Sequence[Passage], collection: Collection
) -> list[Passage]:
    """Match by file and heading. If that finds nothing, a unique sentence may have had one of the two renamed."""
    copies = [one for document in documents for one in document.sentences if one.text.split() == correction.old.split()]

    def count_matching_names(sentence: Passage) -> int:
        file, heading, _ = get_location(sentence, collection)
        return max(((file == one.file) + (heading == one.heading) for one in correction.locations), default=0)

    exact = [sentence for sentence in copies if count_matching_names(sentence) == 2]
    return exact or [sentence for sentence in copies if correction.is_unique and count_matching_names(sentence)]


def _patch_document(collection: Collection, sentence: Passage, file: SourceFile) -> None:
    index, old_length = sentence.document, len(sentence.text)
    correction = Correction(document=index, start=sentence.start, end=sentence.start + old_length, text=file.text)
    document, origin = correction.replace_in(collection.documents[index]), collection.origins[index]
    title = document.title
    # A row's title is one of its cells, and a heading may repeat its sentence. The old value must not survive there.
    if any(block.subject for block in origin.blocks) or normalize_phrase(sentence.text) in normalize_phrase(title):
        old_words, new_words = (text.strip(".!?").split() for text in (sentence.text, file.text))
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old_words, new_words).get_opcodes():
            if tag == "replace":
                removed, added = " ".join(old_words[old_start:old_end]), " ".join(new_words[new_start:new_end])
                is_kept = normalize_phrase(removed) in normalize_phrase(file.text)
                title = title if is_kept else f" {title} ".replace(f" {removed} ", f" {added} ", 1).strip()
    collection.documents[index] = replace(document, title=title)
    collection.origins[index] = origin._replace(patches=(*origin.patches, Patch(sentence.start, old_length, file)))
