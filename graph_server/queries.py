"""Read-only queries over an analysis."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from . import paths
from .analysis import CONDITIONAL, GROUNDED, Analysis, ConclusionAnalysis
from .logic import DominatorSets, compute_distances, select_relevant_rules
from .model import Atom, IdPair, Label, Source, sort_run_ids
from .results import (
    ClaimNeighbors,
    ClaimSupport,
    CriticalClaims,
    Dependency,
    DisabledDerivation,
    DisputedClaims,
    LabelChanges,
    StructureReport,
    SurvivingClaims,
)

_MAX_CYCLES = 10


def find_surviving_claims(analysis: Analysis) -> SurvivingClaims:
    return SurvivingClaims(
        labels=dict(analysis.labels),
        surviving=sorted(claim_id for claim_id, label in analysis.labels.items() if label == "IN"),
        conditional=sorted(claim_id for claim_id, level in analysis.support_levels.items() if level == CONDITIONAL),
    )


def get_support(conclusion: ConclusionAnalysis) -> ClaimSupport:
    analysis, (lower, cut) = conclusion.analysis, conclusion.width
    return ClaimSupport(
        width=lower,
        width_exact=lower == len(cut),
        width_bounds=(lower, len(cut)),
        run_support=len(analysis.supporting_runs[conclusion.goal]),
        label=analysis.labels[conclusion.goal],
        conditional=analysis.support_levels[conclusion.goal] == CONDITIONAL,
        unverified=any(isinstance(head, Source) and head.kind == "unverified" for head, _ in conclusion.argument),
    )


def find_critical_claims(conclusion: ConclusionAnalysis) -> CriticalClaims:
    dominators = DominatorSets(conclusion.argument)
    goal_dominators = dominators.get_dominators(conclusion.goal)

    def list_dependencies(atoms: Iterable[Atom]) -> list[Dependency]:
        return [Dependency(str(atom), sort_run_ids(conclusion.dependent_runs.get(atom, set()))) for atom in atoms]

    return CriticalClaims(
        min_cut=sorted(map(str, conclusion.width.cut)),
        min_cut_exact=conclusion.width.lower == len(conclusion.width.cut),
        single_points_of_failure=list_dependencies(sorted(atom for atom in goal_dominators if isinstance(atom, str))),
        single_sources=list_dependencies(
            atom for atom in goal_dominators if isinstance(atom, Source) and atom.kind != "unverified"
        ),
        load_bearing=list_dependencies(_sort_by_criticality(conclusion, conclusion.dependent_runs)),
        bridge_edges=_find_bridge_edges(conclusion, dominators, {conclusion.goal, *goal_dominators}),
    )


def find_disputed_claims(conclusion: ConclusionAnalysis) -> DisputedClaims:
    analysis, claims = conclusion.analysis, conclusion.analysis.graph.claims
    argument = conclusion.argument
    if analysis.assumption_rules:
        argument = select_relevant_rules(conclusion.goal, analysis.rules + analysis.assumption_rules)
    argument_atoms = {rule.head for rule in argument}

    def select_unresolved(pairs: Iterable[IdPair]) -> list[IdPair]:
        active_pairs = [(min(a, b), max(a, b)) for a, b in pairs if analysis.is_active(a) and analysis.is_active(b)]
        return sorted(active_pairs, key=lambda pair: (argument_atoms.isdisjoint(pair), pair))

    return DisputedClaims(
        contradiction_pairs=select_unresolved(
            (a, b) for a, b in analysis.attacks if a < b and (b, a) in analysis.attacks
        ),
        doubtful_pairs=select_unresolved(
            pair for pair in analysis.graph.possible_contradictions if pair not in analysis.attacks
        ),
        isolated_load_bearing=[
            claim_id for claim_id in _sort_by_criticality(conclusion, argument_atoms) if len(claims[claim_id].runs) == 1
        ],
    )


def check_structure(conclusion: ConclusionAnalysis) -> StructureReport:
    analysis, graph = conclusion.analysis, conclusion.analysis.graph
    premises = paths.group_premises(analysis.support_edges)
    ancestors = compute_distances([conclusion.goal], premises)
    claims = graph.claims.values()
    givens = [claim.id for claim in claims if claim.citations and analysis.is_active(claim.id)]
    return StructureReport(
        orphans=[
            claim.id
            for claim in claims
            if claim.id not in premises and not (claim.assumed or claim.citations or claim.author)
        ],
        assumptions=[claim.id for claim in claims if claim.assumed and claim.id not in analysis.grounded],
        cycles=_find_cycles_within_runs(analysis),
        unreachable_conclusion=analysis.support_levels[conclusion.goal] != GROUNDED,
        refuted_but_feeding=[claim_id for claim_id in ancestors if not analysis.is_active(claim_id)],
        ungrounded_givens=[claim_id for claim_id in givens if claim_id not in analysis.grounded],
        disabled_derivations=[
            DisabledDerivation(derivation.target, derivation.run or None, sorted(derivation.missing))
            for derivation in graph.derivations
            if derivation.missing
        ],
    )


def find_neighbors(analysis: Analysis, claim_id: str) -> ClaimNeighbors:
    derivations = (d for d in analysis.graph.derivations if d.target == claim_id and not d.missing)
    return ClaimNeighbors(
        derivations=list(map(list, dict.fromkeys(tuple(sorted(d.premises)) for d in derivations))),
        supports=[target for premise, target in analysis.support_edges if premise == claim_id],
        attacks=[target for attacker, target in analysis.attacks if attacker == claim_id],
        attacked_by=[attacker for attacker, target in analysis.attacks if target == claim_id],
    )


def compare_labels(
    labels: dict[str, Label], support_levels: dict[str, int], after: Analysis, changed_id: str
) -> LabelChanges:
    """Compare the earlier `labels` and `support_levels` with `after`, for all claims except `changed_id`."""
    others = sorted(claim_id for claim_id in labels if claim_id != changed_id)
    return LabelChanges(
        fell=[n for n in others if after.support_levels[n] < support_levels[n] or labels[n] == "IN" != after.labels[n]],
        restored=[claim_id for claim_id in others if after.labels[claim_id] == "IN" != labels[claim_id]],
    )


def _sort_by_criticality(conclusion: ConclusionAnalysis, atoms: Iterable[Atom]) -> list[str]:
    """Sort claim ids by descending count of dependent runs, with the goal last."""
    claim_ids = (atom for atom in atoms if isinstance(atom, str))
    return sorted(
        claim_ids,
        key=lambda claim_id: (claim_id == conclusion.goal, -len(conclusion.dependent_runs.get(claim_id, ())), claim_id),
    )


def _find_bridge_edges(
    conclusion: ConclusionAnalysis, dominators: DominatorSets, goal_dominators: set[Atom]
) -> list[IdPair]:
    """Return the edges that every proof uses: into a dominator, from a premise of all its non-circular rules."""
    common_premises: dict[Atom, set[Atom]] = {}
    for rule in conclusion.argument:
        if rule.head in goal_dominators and not dominators.is_circular(rule):
            common_premises.setdefault(rule.head, set(rule.premises)).intersection_update(rule.premises)
    return sorted(
        (tail, str(head)) for head, tails in common_premises.items() for tail in tails if isinstance(tail, str)
    )


def _find_cycles_within_runs(analysis: Analysis) -> list[list[str]]:
    """Return cycles whose edges all belong to one run. Opposite edges of two runs are not circular reasoning."""
    edges: dict[str, list[IdPair]] = defaultdict(list)
    for (premise, target, relation), edge in analysis.graph.edges.items():
        for run in edge.runs if relation != "attacks" else ():
            edges[run].append((premise, target))
    cycles: dict[tuple[str, ...], None] = {}
    for run in sorted(edges):
        if len(cycles) < _MAX_CYCLES:
            cycles |= dict.fromkeys(map(tuple, islice(paths.iterate_cycles(edges[run]), _MAX_CYCLES)))
    return [list(cycle) for cycle in islice(cycles, _MAX_CYCLES)]
