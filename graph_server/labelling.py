"""Dung's grounded labelling, joined with grounding.

Let F(S) be what is grounded while avoiding the claims that S defeats. IN is the least fixed point of F(F(.)), UNDEC is
the rest of F(IN), and all else is OUT. That is the well-founded model of the rules, so it can be found by propagation:
iterating F itself is quadratic on a chain of attacks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from .logic import compute_closure, index_rules_by_premise
from .model import Atom, IdPair, Label, Rule


def compute_labels(rules: Sequence[Rule], defeats: Iterable[IdPair]) -> dict[Atom, Label]:
    """Return the label of each rule's head. All `rules` must fire when `defeats` is empty."""
    state = _Propagation(rules, defeats)
    while state.queue:
        state.propagate()
        state.reject_unfounded_atoms()
    return {rule.head: state.labels.get(rule.head, "UNDEC") for rule in rules}


class _Propagation:
    def __init__(self, rules: Sequence[Rule], defeats: Iterable[IdPair]) -> None:
        self.rules, self.rules_by_premise = rules, index_rules_by_premise(rules)
        self.pending_counts = [len(rule.premises) for rule in rules]
        self.active_rules: dict[Atom, set[int]] = defaultdict(set)
        for index, rule in enumerate(rules):
            self.active_rules[rule.head].add(index)
        self.targets: dict[Atom, list[Atom]] = defaultdict(list)
        self.attacker_counts: Counter[Atom] = Counter()
        for attacker, target in defeats:
            if attacker in self.active_rules and target in self.active_rules:
                self.targets[attacker].append(target)
                self.attacker_counts[target] += 1
        self.labels: dict[Atom, Label] = {}
        self.supported: set[Atom] = set()
        self.lost_a_rule: set[Atom] = set()
        self.queue: list[Atom] = []
        for rule in rules:
            if not rule.premises:
                self._mark_supported(rule.head)

    def propagate(self) -> None:
        while self.queue:
            atom = self.queue.pop()
            if self.labels[atom] == "IN":
                self._propagate_in(atom)
            else:
                self._propagate_out(atom)

    def reject_unfounded_atoms(self) -> None:
        """Label OUT the atoms that lost a rule and are now supported only through cycles."""
        candidates = self.lost_a_rule.difference(self.labels)
        self.lost_a_rule = set()
        queue = list(candidates)
        for atom in queue:
            heads = {self.rules[index].head for index in self.rules_by_premise.get(atom, ())}
            new_heads = [head for head in heads if head not in candidates and head not in self.labels]
            candidates.update(new_heads)
            queue += new_heads
        remaining = [
            Rule(atom, tuple(premise for premise in self.rules[index].premises if premise in candidates))
            for atom in candidates
            for index in self.active_rules[atom]
        ]
        for atom in candidates.difference(compute_closure(remaining)):
            self._assign_label(atom, "OUT")

    def _propagate_in(self, atom: Atom) -> None:
        for target in self.targets.get(atom, ()):
            self._assign_label(target, "OUT")
        for index in self.rules_by_premise.get(atom, ()):
            self.pending_counts[index] -= 1
            if not self.pending_counts[index]:
                self._mark_supported(self.rules[index].head)

    def _propagate_out(self, atom: Atom) -> None:
        for target in self.targets.get(atom, ()):
            self.attacker_counts[target] -= 1
            if target in self.supported:
                self._mark_supported(target)
        for index in self.rules_by_premise.get(atom, ()):
            head = self.rules[index].head
            self.active_rules[head].discard(index)
            self.lost_a_rule.add(head)
            if not self.active_rules[head]:
                self._assign_label(head, "OUT")

    def _mark_supported(self, atom: Atom) -> None:
        self.supported.add(atom)
        if not self.attacker_counts.get(atom):
            self._assign_label(atom, "IN")

    def _assign_label(self, atom: Atom, label: Label) -> None:
        if atom not in self.labels:
            self.labels[atom] = label
            self.queue.append(atom)
