from pathlib import Path

import pytest

from claimcut.documents.collection import load_collection
from claimcut.documents.quotes import locate_quote


@pytest.fixture
def fixtures():
    return Path(__file__).parent / "fixtures"


@pytest.fixture
def write_file(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def load_sentences():
    """A function from paths to {sentence: (title, quote)}, for each sentence that a solver can cite."""

    def load(paths):
        collection = load_collection(paths)
        return {
            sentence.text: (document.title, locate_quote(origin, sentence.start, sentence.start + len(sentence.text)))
            for document, origin in zip(collection.documents, collection.origins, strict=True)
            for sentence in document.sentences
        }

    return load
