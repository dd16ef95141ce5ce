"""Readers that parse users' files and public benchmarks into typed records."""

from claimcut.data.documents import read_documents
from claimcut.data.files import read_text, user_path
from claimcut.data.hashing import content_hash, data_hash
from claimcut.data.questions import get_dataset_name, load_questions, read_task
from claimcut.data.records import Argument, Document, Question
from claimcut.data.row import Row
from claimcut.data.rows import read_rows
from claimcut.data.samples import load_samples, to_sample
from claimcut.data.tables import Table, TableRow, read_tables

__all__ = [
    "Argument",
    "Document",
    "Question",
    "Row",
    "Table",
    "TableRow",
    "content_hash",
    "data_hash",
    "get_dataset_name",
    "load_questions",
    "load_samples",
    "read_documents",
    "read_rows",
    "read_tables",
    "read_task",
    "read_text",
    "to_sample",
    "user_path",
]
