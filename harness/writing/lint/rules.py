"""The lint rules."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from claimcut.documents.collection import Collection
from claimcut.graph_server.tokenization import get_stems, normalize_phrase
from claimcut.solvers.evidence.arithmetic import find_numbers
from claimcut.writing.brief import Brief
from claimcut.writing.lint.citations import CitationResolver, Target
from claimcut.writing.lint.commands import WARNING, find_destructive_command
from claimcut.writing.lint.document import CodeBlock, Document, Sentence, parse_document
from claimcut.writing.lint.findings import Finding
from claimcut.writing.lint.support import check_support, find_unknown_term
from claimcut.writing.lint.topics import covers_topic, makes_claim, mentions_topic
from claimcut.writing.outline import REQUIRED_SECTIONS

MIN_CLAIM_TERMS = 2
SEARCHED_PASSAGES = 10


def lint_markdown(
    markdown: str, collection: Collection, brief: Brief | None = None, required_headings: Sequence[str] | None = None
) -> list[Finding]:
    """Return the findings in line order. `required_headings` defaults to those of the brief's type."""
    document = parse_document(markdown)
    if required_headings is None:
        required_headings = [section.heading for section in REQUIRED_SECTIONS[brief.type]] if brief else []
    findings = [
        *_check_headings(document, required_headings),
        *_check_sentences(document, collection, brief),
        *_check_commands(document, collection),
        *(_check_brief(document, brief) if brief else ()),
    ]
    if not any(_is_claim(sentence) for sentence in document.sentences):
        findings.append(Finding("empty", "blocker", "the report has no sourced sentence"))
    return sorted(findings, key=lambda finding: finding.line or 0)


def _check_headings(document: Document, required_headings: Sequence[str]) -> Iterator[Finding]:
    headings = document.headings
    for previous, heading in pairwise(headings):
        if heading.level > previous.level + 1:
            yield Finding("heading-level", "warning", "it skips a heading level", heading.line, heading.text)
    last_line = 0
    for required in required_headings:
        names = ((one, one.text.lstrip("0123456789. ").partition(":")[0]) for one in headings)
        matches = [one for one, name in names if normalize_phrase(name) == normalize_phrase(required)]
        matches = [one for one in matches if one.level == 2] or matches
        if not matches:
            yield Finding("section-missing", "blocker", f"the section “{required}” is required")
            continue
        if len(matches) > 1:
            yield Finding("section-repeated", "error", "the section occurs twice", matches[1].line, required)
        if matches[0].line < last_line:
            yield Finding("section-order", "error", "the section is out of order", matches[0].line, required)
        last_line = max(last_line, matches[0].line)


def _check_sentences(document: Document, collection: Collection, brief: Brief | None) -> Iterator[Finding]:
    resolver, reported_labels = CitationResolver(collection), set[str]()

    @cache
    def resolve_label(label: str) -> Target:
        definition = document.definitions.get(label)
        return Target(fault="it is not defined") if definition is None else resolver.resolve_definition(definition)

    for sentence in document.sentences:
        line, text = sentence.line, sentence.text
        if sentence.callout in ("advice", "warning", "caution") and not sentence.citations:
            passages = collection.index.search(text, SEARCHED_PASSAGES)
            known_text = " ".join([brief.model_dump_json() if brief else "", *(one.titled_text for one in passages)])
            if term := find_unknown_term(text, known_text):
                yield Finding("unsupported", "error", f"it mentions “{term}”, which no source does", line, text)
        if not _is_claim(sentence):
            continue
        labels = sentence.citations or sentence.later_citations
        if not sentence.citations:
            yield Finding("uncited", "warning" if labels else "error", "it has no citation of its own", line, text)
        targets = [resolve_label(label) for label in labels]
        for label, target in zip(sentence.citations, targets, strict=False):
            if target.fault:
                yield Finding("citation", "error", f"citation {label:.100}: {target.fault}", line, text)
            elif not (target.sentences or target.documents) and label not in reported_labels:
                reported_labels.add(label)
                message = f"citation {label:.100} names none of the files, so its sentences were compared with all"
                yield Finding("citation", "warning", message, line)
        sources = resolver.find_sources(text, [target for target in targets if not target.fault] or [Target()])
        if fault := check_support(text, sources, collection.documents):
            yield Finding("unsupported", "error", fault, line, text)


def _is_claim(sentence: Sentence) -> bool:
    """A question, a lead-in without a number, and text that is set apart state no sourced fact."""
    text = sentence.text
    if sentence.citations:
        return True
    is_lead_in = text.endswith(":") and not find_numbers(text)
    return not (sentence.callout or is_lead_in or text.endswith("?")) and len(get_stems(text)) >= MIN_CLAIM_TERMS


def _check_commands(document: Document, collection: Collection) -> Iterator[Finding]:
    """A warning counts if it is in the command's own paragraph, or in one of the two before it."""
    warned = {one.block for one in document.sentences if WARNING.search(f"{one.callout} {one.text}")}
    parts: list[CodeBlock | Sentence] = [*document.code_blocks, *document.sentences]
    for one in parts:
        command = find_destructive_command(one.text, is_code=isinstance(one, CodeBlock))
        if command and warned.isdisjoint(range(one.block - 2, one.block + 1)):
            yield Finding("destructive-command", "blocker", "no warning precedes it", one.line, command)
    for line, text, _ in document.code_blocks:
        for code in (one for one in text.split("\n") if get_stems(one)):
            passages = collection.index.search(code, 4 * SEARCHED_PASSAGES)
            if not any(normalize_phrase(code) in normalize_phrase(passage.text) for passage in passages):
                yield Finding("unsupported-code", "warning", "no source has this line", line, code)
                break


def _check_brief(document: Document, brief: Brief) -> Iterator[Finding]:
    claims = [sentence for sentence in document.sentences if _is_claim(sentence)]
    blocks: dict[int, str] = {}
    for sentence in claims:
        heading = next((one.text for one in reversed(document.headings) if one.line < sentence.line), "")
        blocks[sentence.block] = f"{blocks.get(sentence.block, heading)} {sentence.text}"
    open_notes = [sentence.text for sentence in document.sentences if sentence.callout == "open"]
    for topic in brief.required_topics:
        if not any(covers_topic(text, topic) for text in blocks.values()):
            if covers_topic(" ".join(open_notes), topic):
                yield Finding("topic-open", "warning", f"the sources leave the required topic “{topic}” open")
            else:
                yield Finding("topic-missing", "error", f"the required topic “{topic}” is not covered")
    texts = [(one.line, one.text) for one in document.sentences if one.callout not in ("open", "brief")]
    for line, text in [*texts, *((one.line, one.text) for one in document.headings if not one.text.endswith("?"))]:
        for claim in (claim for claim in brief.forbidden_claims if makes_claim(text, claim)):
            yield Finding("forbidden-claim", "blocker", f"the brief forbids “{claim}”", line, text)
        for topic in (topic for topic in brief.out_of_scope if mentions_topic(text, topic)):
            yield Finding("out-of-scope", "warning", f"“{topic}” is out of scope", line, text)
