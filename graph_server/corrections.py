"""Corrections. Each adds a new claim; the corrected claim remains stored, marked as superseded."""

from copy import deepcopy
from typing import NamedTuple

from .analysis import CONDITIONAL, GROUNDED, UNSUPPORTED, Analysis
from .grounding import get_source_sets
from .limits import GraphInputError
from .logic import compute_distances
from .model import NO_RUN, Claim, ClaimStatus, Source
from .normalization import normalize_claim
from .paths import group_premises
from .results import CorrectionImpact, CorrectionResult


class _Impact(NamedTuple):
    sources: set[Source]
    superseded: list[str]
    loses_support: list[str]
    needs_review: list[str]
    held: list[str]

    def to_result(self, revision: int) -> CorrectionImpact:
        sources = sorted(map(str, self.sources))
        return CorrectionImpact(sources, self.superseded, self.loses_support, self.needs_review, self.held, revision)


def preview_correction(analysis: Analysis, claim_id: str) -> CorrectionImpact:
    return _compute_impact(analysis, analysis.graph.get_claim(claim_id)).to_result(analysis.revision)


def apply_correction(analysis: Analysis, claim_id: str, text: str, revision: int, author: str) -> CorrectionResult:
    graph = analysis.graph
    old_claim = graph.get_claim(claim_id)
    request = old_claim.id, normalize_claim(text)
    if request in graph.corrections:
        return deepcopy(graph.corrections[request])
    if revision != graph.revision:
        raise GraphInputError(f"`revision`={revision} is stale, expected {graph.revision}; preview again")
    if normalize_claim(text) == normalize_claim(old_claim.text):
        raise GraphInputError(f"`claim`={text!r} equals the text of {old_claim.id!r}")
    impact, support_levels = _compute_impact(analysis, old_claim), analysis.support_levels

    number = 1 + max(len(graph.corrections), sum(claim.author is not None for claim in graph.claims.values()))
    new_claim = Claim(graph.allocate_id(f"correction{number}"), text, "given", 1.0, {NO_RUN}, author=author)
    duplicate = graph.find_duplicate_claim(new_claim)
    if duplicate and (not analysis.is_active(duplicate.id) or duplicate.id in impact.superseded):
        duplicate = None  # the correction must not inherit that status
    graph.add_claim(new_claim, duplicate)
    new_id = old_claim.superseded_by = (duplicate or new_claim).id
    for other_id in set(impact.superseded) - {old_claim.id}:
        graph.claims[other_id].source_superseded_by = new_id
    graph.superseded_sources |= impact.sources
    for affected_id in impact.needs_review + impact.held:
        earlier_level = graph.support_before_correction.get(affected_id, CONDITIONAL)
        graph.support_before_correction[affected_id] = max(support_levels[affected_id], earlier_level)
    graph.revision += 1
    graph.corrections[request] = CorrectionResult(**vars(impact.to_result(graph.revision)), id=new_id)
    return deepcopy(graph.corrections[request])


def get_claim_status(analysis: Analysis, claim: Claim) -> ClaimStatus:
    """Return the status. `needs_review` and `held` last until the support level before the correction is restored."""
    if not analysis.is_active(claim.id):
        return "superseded" if analysis.get_superseding_id(claim.id) else "refuted"
    if analysis.support_levels[claim.id] < analysis.graph.support_before_correction.get(claim.id, UNSUPPORTED):
        return "held" if claim.type == "action" else "needs_review"
    return "active"


def _compute_impact(analysis: Analysis, old_claim: Claim) -> _Impact:
    graph, claims = analysis.graph, analysis.graph.claims
    if superseding_id := analysis.get_superseding_id(old_claim.id):
        raise GraphInputError(f"{old_claim.id!r} is already superseded; correct {superseding_id!r} instead")

    def get_sources(claim: Claim) -> set[Source]:
        return {source for sources, _ in get_source_sets(graph, claim) for source in sources}

    sources = get_sources(old_claim)
    sharing_ids = {c.id for c in claims.values() if analysis.is_active(c.id) and sources & get_sources(c)}
    before, after = analysis.support_levels, analysis.compute_support_levels({old_claim.id, *sources})
    superseded = {old_claim.id} | {claim_id for claim_id in sharing_ids if after[claim_id] != GROUNDED}
    if any(after[claim_id] == CONDITIONAL for claim_id in superseded):  # a superseded assumption no longer holds
        after = analysis.compute_support_levels({*superseded, *sources})
    lost = sorted(claim_id for claim_id in claims if after[claim_id] < before[claim_id] and claim_id not in superseded)
    review = [claim_id for claim_id in lost if claims[claim_id].type == "conclusion"]
    downstream = compute_distances(review, group_premises((b, a) for a, b in analysis.support_edges))
    unsupported = {c for c in downstream if after[c] == UNSUPPORTED and analysis.is_active(c)} - superseded
    held = sorted(claim_id for claim_id in {*lost, *unsupported} if claims[claim_id].type == "action")
    return _Impact(sources, sorted(superseded), lost, review, held)
