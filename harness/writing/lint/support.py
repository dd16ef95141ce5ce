"""Whether source sentences support a sentence, judged by its numbers, names, negation and other terms."""

import re
from collections.abc import Sequence
from itertools import pairwise

from claimcut.graph_server.tokenization import (
    FUNCTION_WORDS,
    NEGATION,
    STEM_LENGTH,
    find_names,
    get_stems,
    has_negation,
    tokenize_words,
)
from claimcut.solvers.evidence.arithmetic import NUMERAL, find_numbers
from claimcut.solvers.evidence.citation import cite_statement
from claimcut.solvers.evidence.fact_checks import check_numbers_and_names, get_sentence_context
from claimcut.solvers.passages import Passage
from claimcut.solvers.runs import AnswerRejectedError

MAX_NEW_TERM_SHARE = 0.4
MAX_NEW_CLAUSE_SHARE = 0.65
NEGATION_SCOPE = 2
"""How many content words after a negation it applies to."""
CONNECTIVES = frozenset(
    "according additionally although another because being called currently each either finally first following "
    "furthermore however include includes including instead known later located meanwhile more moreover most named now "
    "only other overall should since so some specifically still such them then therefore through thus took until used "
    "using whereas within would your".split()
)
"""Words that a rewording adds without adding a fact."""
_CONNECTIVE_STEMS = get_stems(" ".join(CONNECTIVES))
_CLAUSE_END = re.compile(r"[,;:()]|\.\s|\b(?:but|because|although|until|unless)\b")
_LINK_END = re.compile(r"[,;:] |\b(?:and|but|or|while|whereas|than)\b")
_COUNTED_NOUN = re.compile(rf"({NUMERAL.pattern}) ([a-z]{{3,}})")
_CODE = re.compile(r"`([^`]+)`")


def select_sources(statement: str, passages: Sequence[Passage]) -> list[Passage]:
    """Return the sentences that `statement` most likely comes from, in their order in `passages`."""
    return sorted(cite_statement(statement, passages), key=lambda sentence: (sentence.document, sentence.start))


def check_support(
    statement: str, sources: Sequence[Passage], documents: Sequence[Passage], max_new_share: float = MAX_NEW_TERM_SHARE
) -> str | None:
    """Return why `sources`, read with their headings and the text before them, do not support `statement`, or None."""
    try:
        if gap := check_numbers_and_names(statement, sources, documents):
            return gap.message
    except AnswerRejectedError as error:
        return str(error)
    contexts = [get_sentence_context(source, documents) for source in sources]
    context_stems = get_stems("\n".join(contexts))
    source_text = "\n".join(source.titled_text for source in sources)
    document_texts = [" ".join(documents[source.document].titled_text.split()) for source in sources]
    for code in _CODE.findall(statement):
        if not any(code in text for text in document_texts):
            return f"no cited passage contains `{code}`"
    return (
        _check_names(statement, context_stems)
        or _check_quantities(statement, source_text)
        or _check_links(statement, contexts)
        or _check_negation(statement, [source.text for source in sources])
        or _check_terms(statement, source_text, context_stems, max_new_share)
    )


def find_unknown_term(text: str, known_text: str) -> str | None:
    """Return a number or a name of `text` that `known_text` lacks."""
    known_words = set(tokenize_words(known_text))
    names = (text[start:end] for start, end in find_names(text) if start)
    unknown_names = (name for name in names if not known_words.issuperset(tokenize_words(name)))
    return next(map(str, sorted(find_numbers(text) - find_numbers(known_text))), None) or next(unknown_names, None)


def _check_names(statement: str, context_stems: set[str]) -> str | None:
    """Check the first word, which is capitalized whether or not it is a name."""
    first_word = next(iter(tokenize_words(statement)), "")
    is_common = first_word in FUNCTION_WORDS | CONNECTIVES or first_word.endswith(("ly", "ing"))
    if statement[:1].isupper() and not is_common and first_word[:STEM_LENGTH] not in context_stems:
        second_word = next(iter(statement.split()[1:]), "")
        if re.fullmatch(r"is|was|has|had|[a-z]+ed", second_word):
            return f"no cited sentence contains “{first_word}”"
    return None


def _check_quantities(statement: str, source_text: str) -> str | None:
    """Check that a number counts the same thing as in its source."""
    own, source = (
        [(number.replace(",", ""), noun) for number, noun in _COUNTED_NOUN.findall(text) if noun not in FUNCTION_WORDS]
        for text in (statement, source_text)
    )
    for number, noun in own:
        if (number, noun) not in source and (other := next((n for n, word in source if word == noun), None)):
            return f"its source says {other} {noun}"
    return None


def _check_links(statement: str, contexts: Sequence[str]) -> str | None:
    """Two consecutive names or numbers of a clause must share a source, or true parts could form a false whole."""
    context_words = [set(tokenize_words(context)) for context in contexts]
    for clause in _LINK_END.split(statement):
        spans = sorted([*find_names(clause), *(match.span() for match in NUMERAL.finditer(clause))])
        terms = [clause[start:end] for start, end in spans]
        terms = [term for term in terms if any(words.issuperset(tokenize_words(term)) for words in context_words)]
        for left, right in pairwise(terms):
            if not any(words.issuperset(tokenize_words(f"{left} {right}")) for words in context_words):
                return f"no cited sentence connects “{left}” with “{right}”"
    return None


def _check_negation(statement: str, source_texts: Sequence[str]) -> str | None:
    """Compare what is negated, so that a source's negation of something else does not count."""
    own_scopes = _find_negated_terms(statement)
    source_scopes = [scope for text in source_texts for scope in _find_negated_terms(text)]
    if has_negation(statement) and not any(map(has_negation, source_texts)):
        return "it is negated, and its source is not"
    if len(own_scopes) > len(source_scopes):
        return "it negates something that its source does not"
    stems = get_stems(statement)
    affirmed = get_stems(" ".join(clause for text in source_texts for clause in _list_affirmed_parts(text)))
    for scope in source_scopes:
        if scope and scope[0] in stems - affirmed and not any(scope[0] in own for own in own_scopes):
            return "its source negates it"
    if not source_scopes and not has_negation(statement) and all(map(has_negation, source_texts)):
        return "its source negates it"  # in a language whose scopes are not parsed
    return None


def _find_negated_terms(text: str) -> list[list[str]]:
    scopes = []
    for match in NEGATION.finditer(text):
        words = tokenize_words(_CLAUSE_END.split(text[match.end() : match.end() + 200])[0])
        scopes.append([word[:STEM_LENGTH] for word in words if word not in FUNCTION_WORDS][:NEGATION_SCOPE])
    return scopes


def _list_affirmed_parts(text: str) -> list[str]:
    return [NEGATION.split(clause)[0] for clause in _CLAUSE_END.split(text)]


def _check_terms(statement: str, source_text: str, context_stems: set[str], max_new_share: float) -> str | None:
    """A term that only the text before the source has counts half, unless it is part of a name."""
    stems = get_stems(statement) - _CONNECTIVE_STEMS
    name_stems = get_stems(" ".join(statement[start:end] for start, end in find_names(statement) if start))
    new_stems = stems - get_stems(source_text)
    unknown_stems = new_stems - context_stems
    new_count = len(unknown_stems) + len(new_stems & context_stems - name_stems) / 2
    # An invented clause is a small share of a long sentence, so each clause is measured too.
    clauses = (get_stems(clause) - _CONNECTIVE_STEMS for clause in _LINK_END.split(statement))
    has_new_clause = any(len(one & unknown_stems) >= max(2, MAX_NEW_CLAUSE_SHARE * len(one)) for one in clauses)
    if has_new_clause or new_count > max_new_share * len(stems) or (new_stems and stems - name_stems <= new_stems):
        words = dict.fromkeys(word for word in tokenize_words(statement) if word[:STEM_LENGTH] in new_stems)
        return f"no cited sentence contains {', '.join(f'“{word}”' for word in list(words)[:4])}"
    return None
