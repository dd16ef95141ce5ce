"""Forward chaining and dominators over Horn rules."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Mapping, Sequence

from .model import Atom, Rule


def compute_closure(rules: Sequence[Rule], excluded: Collection[Atom] = ()) -> dict[Atom, Rule]:
    """Return the least fixed point without `excluded`: each derived atom, in order, with its first rule."""
    pending_counts, rules_by_premise = [len(rule.premises) for rule in rules], index_rules_by_premise(rules)
    ready_rules = [rule for rule in rules if not rule.premises]
    derived: dict[Atom, Rule] = {}
    for rule in ready_rules:  # extended during iteration
        if rule.head not in derived and rule.head not in excluded:
            derived[rule.head] = rule
            for index in rules_by_premise.get(rule.head, ()):
                pending_counts[index] -= 1
                if not pending_counts[index]:
                    ready_rules.append(rules[index])
    return derived


def select_relevant_rules(goal: Atom, rules: Sequence[Rule]) -> list[Rule]:
    """Return the rules that fire and lead to `goal`, or [] if `goal` is not derivable."""
    before_goal = compute_closure(rules, excluded=(goal,))
    usable = [rule for rule in rules if all(map(before_goal.__contains__, rule.premises))]
    premises: dict[Atom, list[Atom]] = defaultdict(list)
    for rule in usable:
        premises[rule.head] += rule.premises
    relevant = compute_distances([goal], premises)
    return [rule for rule in usable if rule.head in relevant]


class DominatorSets:
    """For each atom, the atoms that every derivation of it uses: dominators, generalized to joint premises.

    Sets are bit masks. A rule's set is the union over its premises; an atom's is the intersection over its rules.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._bit_index = {atom: bit_index for bit_index, atom in enumerate(compute_closure(rules))}
        self._masks: dict[Atom, int] = {}
        pending_counts, rules_by_premise = [len(rule.premises) for rule in rules], index_rules_by_premise(rules)
        queue = deque(index for index, rule in enumerate(rules) if not rule.premises)
        queued = set(queue)
        while queue:
            queued.remove(index := queue.popleft())
            head, premises = rules[index]
            previous_mask = self._masks.get(head, -1)
            mask = previous_mask & (combine_masks(self._masks, premises) | 1 << self._bit_index[head])
            if mask != previous_mask:
                self._masks[head] = mask
                for dependent in rules_by_premise.get(head, ()):
                    pending_counts[dependent] -= previous_mask < 0
                    if not pending_counts[dependent] and dependent not in queued:
                        queue.append(dependent)
                        queued.add(dependent)

    def get_dominators(self, atom: Atom) -> list[Atom]:
        """Return the dominators of `atom` other than itself, in derivation order."""
        return [other for other in decode_mask(self._masks.get(atom, 0), self._bit_index) if other != atom]

    def is_circular(self, rule: Rule) -> bool:
        return bool(combine_masks(self._masks, rule.premises) >> self._bit_index[rule.head] & 1)


def combine_masks(masks: Mapping[Atom, int], atoms: Iterable[Atom]) -> int:
    mask = 0
    for atom in atoms:
        mask |= masks[atom]
    return mask


def decode_mask(mask: int, atoms: Iterable[Atom]) -> list[Atom]:
    return [atom for atom, bit in zip(atoms, reversed(f"{mask:b}"), strict=False) if bit == "1"]


def index_rules_by_premise(rules: Sequence[Rule]) -> dict[Atom, list[int]]:
    rules_by_premise: dict[Atom, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        for premise in rule.premises:
            rules_by_premise[premise].append(index)
    return rules_by_premise


def compute_distances[T](starts: Iterable[T], neighbors: Mapping[T, Iterable[T]]) -> dict[T, int]:
    """Return the breadth-first distance from `starts` of each reachable node, in ascending order."""
    distance = dict.fromkeys(starts, 0)
    queue = list(distance)
    for node in queue:
        for neighbor in neighbors.get(node, ()):
            if neighbor not in distance:
                distance[neighbor] = distance[node] + 1
                queue.append(neighbor)
    return distance
