"""Values derived from one revision of a graph, each computed on first use and cached."""

from collections import defaultdict
from functools import cached_property

from .graph import Graph
from .grounding import build_rules_by_run
from .labelling import compute_labels
from .logic import DominatorSets, compute_closure, compute_distances, select_relevant_rules
from .model import Atom, IdPair, Label, Rule, Source
from .paths import FlowNetwork, group_premises
from .width import WidthBounds, compute_width

UNSUPPORTED, CONDITIONAL, GROUNDED = range(3)  # support levels


class Analysis:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.revision = graph.revision
        self._cached_conclusion: ConclusionAnalysis | None = None

    def get_conclusion(self, claim_id: str) -> ConclusionAnalysis:
        goal = self.graph.get_claim(claim_id).id
        if self._cached_conclusion is None or self._cached_conclusion.goal != goal:
            self._cached_conclusion = ConclusionAnalysis(self, goal)
        return self._cached_conclusion

    def get_superseding_id(self, claim_id: str) -> str | None:
        """Return the correction that supersedes the claim. Sharing its sentence counts only while it is ungrounded."""
        claim = self.graph.claims[claim_id]
        if claim.source_superseded_by and claim.is_active and claim_id not in self.grounded:
            return claim.source_superseded_by
        return claim.superseded_by

    def is_active(self, claim_id: str) -> bool:
        """Return whether the claim is neither refuted nor superseded."""
        return self.graph.claims[claim_id].is_active and not self.get_superseding_id(claim_id)

    @cached_property
    def run_rules(self) -> dict[str, list[Rule]]:
        return build_rules_by_run(self.graph)

    @cached_property
    def rules(self) -> list[Rule]:
        return list(dict.fromkeys(rule for rules in self.run_rules.values() for rule in rules))

    @cached_property
    def assumption_rules(self) -> list[Rule]:
        """A rule without premises for each active assumption."""
        claims = self.graph.claims.values()
        return [Rule(claim.id, ()) for claim in claims if claim.assumed and self.is_active(claim.id)]

    @cached_property
    def grounded(self) -> dict[Atom, Rule]:
        return compute_closure(self.rules)

    @cached_property
    def support_levels(self) -> dict[str, int]:
        return self.compute_support_levels(set())

    def compute_support_levels(self, removed: set[Atom]) -> dict[str, int]:
        grounded = compute_closure(self.rules, removed) if removed else self.grounded
        assumed = grounded
        if self.assumption_rules:
            superseded = {c.id for c in self.graph.claims.values() if c.source_superseded_by and c.id not in grounded}
            assumed = compute_closure(self.rules + self.assumption_rules, removed | superseded)
        return {claim_id: (claim_id in grounded) + (claim_id in assumed) for claim_id in self.graph.claims}

    @cached_property
    def supporting_runs(self) -> dict[str, set[str]]:
        """For each claim, the runs that ground it with their own derivations alone."""
        runs: dict[str, set[str]] = {claim_id: set() for claim_id in self.graph.claims}
        for run, rules in self.run_rules.items():
            for atom, rule in compute_closure(rules).items():
                if isinstance(atom, str) and (run in self.graph.claims[atom].runs or not _is_source_rule(rule)):
                    runs[atom].add(run)
        return runs

    @cached_property
    def attacks(self) -> dict[IdPair, None]:
        asserted = [(attacker, target) for attacker, target, relation in self.graph.edges if relation == "attacks"]
        detected = self.graph.contradictions
        return dict.fromkeys([*asserted, *detected, *((b, a) for a, b in detected)])

    @cached_property
    def labels(self) -> dict[str, Label]:
        attacks, grounded = self.attacks, self.grounded
        if not attacks:
            return {claim_id: "IN" if claim_id in grounded else "OUT" for claim_id in self.graph.claims}
        runs = self.supporting_runs
        defeats = [(a, b) for a, b in attacks if len(runs[a]) >= len(runs[b]) or (b, a) not in attacks]
        firing_rules = [rule for rule in self.rules if all(map(grounded.__contains__, rule.premises))]
        labels = compute_labels(firing_rules, defeats)
        return {claim_id: labels.get(claim_id, "OUT") for claim_id in self.graph.claims}

    @cached_property
    def support_edges(self) -> dict[IdPair, float]:
        """The supports and assumes edges, with the highest confidence for each pair."""
        support_edges: dict[IdPair, float] = {}
        for (premise, target, relation), edge in self.graph.edges.items():
            if relation != "attacks":
                support_edges[premise, target] = max(edge.confidence, support_edges.get((premise, target), 0))
        return support_edges


class ConclusionAnalysis:
    """Values derived for the conclusion `goal`."""

    def __init__(self, analysis: Analysis, goal: str) -> None:
        self.analysis = analysis
        self.goal = goal

    @cached_property
    def argument(self) -> list[Rule]:
        return select_relevant_rules(self.goal, self.analysis.rules)

    @cached_property
    def width(self) -> WidthBounds:
        return compute_width(self.goal, self.argument)

    @cached_property
    def dependent_runs(self) -> dict[Atom, set[str]]:
        """For each claim or source, the runs whose own argument for the goal requires it."""
        runs: dict[Atom, set[str]] = defaultdict(set)
        for run in sorted(self.analysis.supporting_runs[self.goal]):
            for atom in DominatorSets(self.analysis.run_rules[run]).get_dominators(self.goal):
                runs[atom].add(run)
        return dict(runs)

    @cached_property
    def network(self) -> FlowNetwork:
        claims, is_active = self.analysis.graph.claims, self.analysis.is_active
        active = {edge: value for edge, value in self.analysis.support_edges.items() if all(map(is_active, edge))}
        ancestors = compute_distances([self.goal], group_premises(active))
        nodes = {claim_id: claims[claim_id].confidence for claim_id in ancestors}
        edges = {(a, b): value for (a, b), value in active.items() if b in nodes and a != self.goal}
        given_ids = {rule.head for rule in self.analysis.rules if _is_source_rule(rule)}
        return FlowNetwork(self.goal, nodes, edges, [claim_id for claim_id in nodes if claim_id in given_ids])


def _is_source_rule(rule: Rule) -> bool:
    return bool(rule.premises) and isinstance(rule.premises[0], Source)
