"""Width: the minimum number of claims or sources whose removal leaves a conclusion ungrounded.

That is NP-hard with joint premises. Heuristic bounds are usually equal; otherwise an integer program is solved. Its
limits count operations, not time, so the result is deterministic.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil, inf
from typing import NamedTuple

from .flow import NodeFlow
from .logic import (
    DominatorSets,
    combine_masks,
    compute_closure,
    compute_distances,
    decode_mask,
    index_rules_by_premise,
    select_relevant_rules,
)
from .model import Atom, Rule

_MAX_SEARCH_RULE_VISITS = 100_000  # per bound
_MAX_TOTAL_PROGRAM_SIZE = 300_000  # summed over the components of one argument
_MAX_BRANCH_AND_BOUND_NODES = 50


class WidthBounds(NamedTuple):
    """`lower` <= width <= `len(cut)`. Removing `cut` leaves the conclusion ungrounded."""

    lower: int
    cut: list[Atom]


def compute_width(goal: Atom, argument: Sequence[Rule]) -> WidthBounds:
    """Return bounds on the width of `goal`. `argument` is the result of `select_relevant_rules`."""
    lower, cut, size_budget = 0, [], _MAX_TOTAL_PROGRAM_SIZE
    for component in sorted(_split_components(goal, _prune_unshared_leaves(goal, argument)), key=len):
        bounds = _estimate_bounds(goal, component, max(1, _MAX_SEARCH_RULE_VISITS // len(argument)))
        if bounds.lower < len(bounds.cut) and (size := _estimate_program_size(component)) <= size_budget:
            size_budget -= size
            bounds = _solve_integer_program(goal, component, bounds)
        lower += bounds.lower
        cut += bounds.cut
    return WidthBounds(lower, cut)


def _prune_unshared_leaves(goal: Atom, rules: Sequence[Rule]) -> list[Rule]:
    """Repeatedly remove leaves that only one claim uses: cutting that claim is at least as good."""
    rules_by_premise, pending_counts = index_rules_by_premise(rules), [len(rule.premises) for rule in rules]
    leaves = [rule.head for rule in rules if not rule.premises]
    unshared: set[Atom] = set()
    for leaf in leaves:  # extended during iteration
        heads = {rules[index].head for index in rules_by_premise[leaf]}
        if len(heads) == 1 and goal not in heads and leaf not in unshared:
            unshared.add(leaf)
            for index in rules_by_premise[leaf]:
                pending_counts[index] -= 1
                if not pending_counts[index]:
                    leaves.append(rules[index].head)
    leaf_set = set(leaves)
    kept = [Rule(leaf, ()) for leaf in dict.fromkeys(leaves) if leaf not in unshared]
    kept += (
        Rule(head, tuple(p for p in premises if p not in unshared)) for head, premises in rules if head not in leaf_set
    )
    return select_relevant_rules(goal, list(dict.fromkeys(kept)))


def _split_components(goal: Atom, rules: Sequence[Rule]) -> list[list[Rule]]:
    """Split `rules` into components that share only `goal`. The width is the sum of their widths."""
    anchors = [rule.premises[0] if rule.head == goal else rule.head for rule in rules]
    adjacency: dict[Atom, list[Atom]] = defaultdict(list)
    for anchor, rule in zip(anchors, rules, strict=True):
        for premise in rule.premises:
            adjacency[anchor].append(premise)
            adjacency[premise].append(anchor)
    component_by_atom: dict[Atom, list[Rule]] = {}
    components: list[list[Rule]] = []
    for anchor, rule in zip(anchors, rules, strict=True):
        if anchor not in component_by_atom:
            components.append([])
            component_by_atom.update(dict.fromkeys(compute_distances([anchor], adjacency), components[-1]))
        component_by_atom[anchor].append(rule)
    return components


def _estimate_bounds(goal: Atom, rules: Sequence[Rule], max_rounds: int) -> WidthBounds:
    if dominators := DominatorSets(rules).get_dominators(goal):
        return WidthBounds(1, dominators[-1:])
    cut = _find_heuristic_cut(goal, rules)
    if len(cut) == 2 or all(len(rule.premises) <= 1 for rule in rules):  # Menger's theorem
        return WidthBounds(len(cut), cut)
    lower = _count_disjoint_proofs(goal, rules, max_rounds)
    return WidthBounds(lower, cut) if lower > 2 else _search_two_atom_cuts(goal, rules, cut, max_rounds)


def _search_two_atom_cuts(goal: Atom, rules: Sequence[Rule], cut: list[Atom], max_rounds: int) -> WidthBounds:
    """Search for a cut of size 2: an atom of one proof, plus a dominator of the rules without that atom."""
    derived = compute_closure(rules)
    proof = compute_distances(derived[goal].premises, {head: rule.premises for head, rule in derived.items()})
    if len(proof) > max_rounds:
        return WidthBounds(2, cut)
    for atom in proof:
        if partners := DominatorSets([rule for rule in rules if rule.head != atom]).get_dominators(goal):
            return WidthBounds(2, [atom, partners[-1]])
    return WidthBounds(3, cut)


def _find_heuristic_cut(goal: Atom, rules: Sequence[Rule]) -> list[Atom]:
    """Return a valid cut: the minimum node cut after keeping only the most used premise of each rule."""
    use_counts = Counter(premise for rule in rules for premise in rule.premises)
    edges = {(max(premises, key=use_counts.__getitem__), head): inf for head, premises in rules if premises}
    starts = {head: inf for head, premises in rules if not premises}
    return NodeFlow({rule.head: 1.0 for rule in rules}, edges, starts, goal).find_min_cut()


def _count_disjoint_proofs(goal: Atom, rules: Sequence[Rule], max_rounds: int) -> int:
    """Return a lower bound: the number of atom-disjoint proofs that greedy packing finds, smallest first."""
    count, used = 0, set[Atom]()
    for _ in range(max_rounds):
        derived = compute_closure(rules, excluded={goal, *used})
        proof: dict[Atom, int] = {}  # the atoms in each atom's first proof, as a bit mask
        for index, (atom, rule) in enumerate(derived.items()):
            proof[atom] = combine_masks(proof, rule.premises) | 1 << index
        goal_premises = (premises for head, premises in rules if head == goal and all(p in proof for p in premises))
        packed = 0
        for mask in sorted((combine_masks(proof, premises) for premises in goal_premises), key=int.bit_count):
            if not mask & packed:
                count, packed = count + 1, packed | mask
        if not packed:
            break
        used.update(decode_mask(packed, derived))
    return count


def _estimate_program_size(rules: Sequence[Rule]) -> int:
    """Return a proxy for the solver's run time, including a constant for its startup."""
    return len({rule.head for rule in rules}) * sum(len(rule.premises) ** 2 for rule in rules) + 2_000


def _solve_integer_program(goal: Atom, rules: Sequence[Rule], known: WidthBounds) -> WidthBounds:
    """Minimize sum(x) with d[v] <= x[v] + sum(d[premises]) per rule. x[v]: v is removed; d[v]: v is ungrounded."""
    import numpy as np
    from scipy.optimize import Bounds, LinearConstraint, milp

    atoms = list(dict.fromkeys([goal, *(rule.head for rule in rules)]))
    size, column = len(atoms), {atom: index for index, atom in enumerate(atoms)}
    matrix = np.zeros((len(rules), 2 * size))
    for row, (head, premises) in zip(matrix, rules, strict=True):
        row[[column[head], *(size + column[premise] for premise in premises)]] = -1
        row[size + column[head]] += 1
    is_x = np.repeat([1, 0], size)
    low, high = np.zeros(2 * size), np.ones(2 * size)
    high[0], low[size] = 0, 1  # the goal must be ungrounded, but cannot be removed
    result = milp(
        is_x,
        integrality=1,  # d could be continuous, but HiGHS then prints to stdout when it repairs a solution
        bounds=Bounds(low, high),
        constraints=LinearConstraint(matrix, ub=0),
        options={"node_limit": _MAX_BRANCH_AND_BOUND_NODES},
    )
    if result.x is None:
        return known
    cut = [atom for atom, value in zip(atoms, result.x, strict=False) if value > 0.5]
    if len(cut) >= len(known.cut) or goal in compute_closure(rules, excluded=set(cut)):  # the solver has tolerances
        cut = known.cut
    return WidthBounds(max(known.lower, ceil(result.mip_dual_bound - 1e-6)), cut)
