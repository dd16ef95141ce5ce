"""Converts a graph to rules: sources imply givens, and premises imply the target of their derivation."""

from collections import defaultdict
from collections.abc import Iterator

from .graph import Graph
from .model import NO_RUN, Citation, Claim, Rule, Source


def build_rules_by_run(graph: Graph) -> dict[str, list[Rule]]:
    """Return each run's rules for active claims, including the source rules of other runs' givens that it uses."""
    rules: dict[str, dict[Rule, None]] = defaultdict(dict)
    source_rules: dict[str, list[Rule]] = defaultdict(list)
    for claim in graph.claims.values():
        for sources, runs in get_source_sets(graph, claim) if claim.is_active else ():
            if graph.superseded_sources.isdisjoint(sources):
                claim_rules = [*(Rule(source, ()) for source in sources), Rule(claim.id, sources)]
                source_rules[claim.id] += claim_rules
                for run in sorted(runs):
                    rules[run].update(dict.fromkeys(claim_rules))
    for derivation in graph.derivations:
        if not derivation.missing and graph.claims[derivation.target].is_active:
            run_rules = rules[derivation.run]
            run_rules[Rule(derivation.target, tuple(sorted(derivation.premises)))] = None
            for premise in derivation.premises:
                if derivation.run not in graph.claims[premise].runs:
                    run_rules.update(dict.fromkeys(source_rules[premise]))
    return {run: list(run_rules) for run, run_rules in rules.items()}


def get_source_sets(graph: Graph, claim: Claim) -> Iterator[tuple[tuple[Source, ...], set[str]]]:
    """Yield each set of sources that is sufficient for `claim`, with the runs that cited it."""
    if claim.author is not None:
        yield (Source("correction", claim.id),), {NO_RUN}
    for citation, runs in claim.citations.items():
        if not graph.document_index.documents:
            yield (Source("unverified", claim.id),), runs
        elif match := graph.document_index.locate_citation(citation):
            yield match.sentences, runs


def select_citation(graph: Graph, citation: Citation) -> Citation:
    """Return `citation`, restricted to another document if it names none and its first match is superseded."""
    if graph.superseded_sources and citation.document is None:
        for index, match in enumerate(graph.document_index.iterate_matches(citation)):
            if graph.superseded_sources.isdisjoint(match.sentences):
                return Citation(citation.quote, match.document) if index else citation
    return citation


def get_citation_error(graph: Graph, citation: Citation) -> str | None:
    """Return the reason why `citation` is invalid, or None if it is valid."""
    if not graph.document_index.documents:
        return None
    if citation.quote is None:
        return "`quote` is missing; a given must quote a document verbatim"
    if citation.document is not None and citation.document not in graph.document_index.documents:
        return f"unknown document id {citation.document!r}"
    if (match := graph.document_index.locate_citation(citation)) is None:
        return f"`quote` was not found in {citation.document or 'any document'}; copy the text verbatim"
    if not graph.superseded_sources.isdisjoint(match.sentences):
        return "`quote` is from a sentence that a correction superseded"
    return None
