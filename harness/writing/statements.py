"""From a writer's text to statements with citations. Code attaches every citation, and copies every command."""

import re
from dataclasses import dataclass, replace

from claimcut.documents.collection import Collection, format_file_title
from claimcut.graph_server.tokenization import get_stems, tokenize_words
from claimcut.solvers.evidence.arithmetic import find_numbers
from claimcut.solvers.evidence.citation import cite_statement
from claimcut.solvers.evidence.fact_checks import contains_answer
from claimcut.solvers.language import get_question_stems
from claimcut.solvers.passages import Passage
from claimcut.writing.brief import ReportType
from claimcut.writing.code_blocks import find_following_code
from claimcut.writing.evidence import Evidence
from claimcut.writing.lint.document import parse_document
from claimcut.writing.lint.support import check_support

MAX_SENTENCES = 6
MIN_WORDS = 3
MAX_SOURCES = 2
MAX_NEW_TERM_SHARE = 0.1
"""Stricter than lint, since a sentence that is left out costs less than a wrong one."""
MAX_REPEATED_SHARE = 0.8
MIN_SOURCE_OVERLAP = 0.4
"""An unsupported sentence gives way to its source sentence if that has this share of its terms."""
MAX_COPIED_WORDS = 50
_PRONOUN = re.compile(r"(?:It|Its|He|His|She|Her|They|Their|This|These|That|Those)\b")
_TERMINATOR = re.compile(r"[.!?。！？][\"'”’)]*$")


@dataclass(frozen=True)
class Statement:
    text: str
    sources: tuple[Passage, ...]
    """The closest source sentences, whether or not they support it."""
    fault: str | None = None
    code: str = ""
    """The code block that follows its source."""


class StatementBuilder:
    def __init__(self, question: str, evidence: Evidence, collection: Collection, report_type: ReportType) -> None:
        self._report_type = report_type
        self._question_stems = get_question_stems(question)
        self._evidence = evidence
        self._collection = collection
        self._written: list[Statement] = []

    def add_text(self, text: str) -> None:
        for sentence in _split_sentences(text)[:MAX_SENTENCES]:
            statement = self._cite_sentence(sentence)
            is_preamble = statement.fault and sentence.endswith(":")  # such as "Here is the answer:"
            if not is_preamble and len(tokenize_words(sentence)) >= MIN_WORDS:
                self._written.append(statement)

    def build_statements(self, min_supported_share: float) -> tuple[list[Statement], list[Statement]]:
        """Return the section's statements and those left out. With too few supported ones, none is left out."""
        removed = [statement for statement in self._written if statement.fault]
        # Lint's standard decides this, so that a draft which is kept whole is sure to fail lint.
        invented = [one for one in removed if check_support(one.text, one.sources, self._collection.documents)]
        if len(self._written) - len(invented) < min_supported_share * len(self._written):
            return list(dict.fromkeys(self._written)), []
        candidates = [self._copy_closest_source(one) if one.fault else one for one in self._written]
        statements: list[Statement] = []
        ordered = list(filter(None, [*self._copy_missing_answer(list(filter(None, candidates))), *candidates]))
        if self._report_type == "how-to":
            ordered.sort(key=lambda one: (one.sources[0].document, one.sources[0].start))
        for statement in ordered:
            if not _is_repetition(statement, statements):
                statements.append(self._attach_code(self._name_subject(statement, statements), statements))
        return list(map(self._name_file, statements)) if self._report_type == "comparison" else statements, removed

    def _name_file(self, statement: Statement) -> Statement:
        """Say which option a sentence is about. "This license" means nothing beside another file's sentences."""
        file = self._collection.origins[statement.sources[0].document].file
        name = file.title or format_file_title(file.name)
        text = f"{name}: {statement.text}"
        if len(self._collection.files) == 1 or get_stems(name) <= get_stems(statement.text):
            return statement
        is_unsupported = check_support(text, statement.sources, self._collection.documents)
        return statement if is_unsupported else replace(statement, text=text)

    def _cite_sentence(self, text: str) -> Statement:
        """Cite the fewest sources that support `text`."""
        statement, closest = (
            Statement(text, (), "it has no source sentence"),
            cite_statement(text, self._evidence.sentences)[:MAX_SOURCES],
        )
        for count in range(1, len(closest) + 1):
            fault = check_support(text, closest[:count], self._collection.documents, MAX_NEW_TERM_SHARE)
            fault = fault or self._check_question_terms(text, closest[:count])
            statement = Statement(text, tuple(closest[:count]), fault)
            if not fault:
                break
        return statement

    def _check_question_terms(self, text: str, sources: list[Passage]) -> str | None:
        """A writer often joins the question's words to a sentence about something else, and so makes it false."""
        borrowed = self._question_stems - get_stems(" ".join(source.titled_text for source in sources))
        words = [word for word in tokenize_words(text) if get_stems(word) & borrowed]
        return f"“{words[0]}” comes from the question, not from its source" if words else None

    def _copy_closest_source(self, statement: Statement) -> Statement | None:
        stems = get_stems(statement.text)
        for source in statement.sources[:1]:
            if len(stems & get_stems(source.titled_text)) >= MIN_SOURCE_OVERLAP * len(stems):
                return self._copy_source(source)
        return None

    def _copy_missing_answer(self, statements: list[Statement]) -> list[Statement | None]:
        """If the writer left out the checked answer, return the source sentence that states it."""
        answer = self._evidence.answer
        if not answer or any(contains_answer(Passage(0, "", one.text), answer) for one in statements):
            return []
        return [self._copy_source(one) for one in self._evidence.answer_sources if contains_answer(one, answer)][:1]

    def _copy_source(self, source: Passage) -> Statement | None:
        texts = _split_sentences(source.text)
        is_usable = len(texts) == 1 and len(texts[0].split()) <= MAX_COPIED_WORDS and not texts[0][:1].islower()
        if is_usable and not check_support(texts[0], [source], self._collection.documents):
            return Statement(texts[0], (source,))
        return None

    def _name_subject(self, statement: Statement, earlier: list[Statement]) -> Statement:
        """A leading pronoun would refer to the previous statement. If that is on another passage, name this one."""
        source = statement.sources[0]
        is_continuation = any(one.sources[0].document == source.document for one in earlier[-1:])
        if is_continuation or not _PRONOUN.match(statement.text):
            return statement
        preceding = [one for one in self._collection.documents[source.document].sentences if one.start < source.start]
        if heading := self._collection.origins[source.document].heading:
            return replace(statement, text=f"{heading}: {statement.text}")
        if preceding and (antecedent := self._copy_source(preceding[-1])) and not _is_repetition(antecedent, earlier):
            earlier.append(antecedent)
        return statement

    def _attach_code(self, statement: Statement, earlier: list[Statement]) -> Statement:
        blocks = (find_following_code(source, self._collection) for source in statement.sources)
        code = next((block for block in blocks if block and all(block != one.code for one in earlier)), "")
        is_complete = _TERMINATOR.search(statement.text) or (code and statement.text.endswith(":"))
        return replace(statement, text=statement.text if is_complete else f"{statement.text.rstrip(':')}.", code=code)


def _split_sentences(markdown: str) -> list[str]:
    """Return plain sentences. List items that are not sentences are joined to their lead-in."""
    texts: list[str] = []
    is_in_list = False
    for sentence in parse_document(markdown).sentences:
        is_item = bool(texts) and (is_in_list or texts[-1].endswith(":")) and not _TERMINATOR.search(sentence.text)
        texts.append(f"{texts.pop()}{'; ' if is_in_list else ' '}{sentence.text}" if is_item else sentence.text)
        is_in_list = is_item
    return texts


def _is_repetition(statement: Statement, earlier: list[Statement]) -> bool:
    stems, known_text = get_stems(statement.text), " ".join(one.text for one in earlier)
    known_sources = {source for one in earlier for source in one.sources}
    has_new_number = bool(find_numbers(statement.text) - find_numbers(known_text))
    limit = MAX_REPEATED_SHARE * len(stems) if known_sources.issuperset(statement.sources) else len(stems)
    return not has_new_number and len(stems & get_stems(known_text)) >= limit
