"""Compares random small graphs with brute-force implementations of the definitions."""

from dataclasses import dataclass
from itertools import combinations

import pytest
from graphs import create_conclusion, create_edge, create_given, create_inference, export_nodes, get_labels
from hypothesis import given, settings
from hypothesis import strategies as st

from claimcut.graph_server import GraphStore
from claimcut.graph_server import width as width_module

SENTENCES = [f"Line {number} is here." for number in range(5)]
GIVENS, DERIVED, RUNS = list("abdef"), list("mnpc"), ["r1", "r2", "r3"]
CLAIMS = GIVENS + DERIVED


@dataclass
class ReferenceGraph:
    citations: list  # (run, given, sentence numbers); no numbers means an invented quote
    derivations: list  # (run, target, premises)
    attacks: set
    refuted: set

    def build_store(self, runs=RUNS):
        store = GraphStore()
        store.add_documents("g", [" ".join(SENTENCES)])
        for run in runs:
            nodes = (
                [create_given(name) for name in GIVENS]
                + [create_inference(name) for name in "mnp"]
                + [create_conclusion("c")]
            )
            nodes += [
                create_given(name, quote=" ".join(SENTENCES[line] for line in lines) or "invented")
                for citing, name, lines in self.citations
                if citing == run
            ]
            links = [
                create_edge(premise, target, group=group)
                for group, (owner, target, premises) in enumerate(self.derivations)
                for premise in sorted(premises)
                if owner == run
            ]
            links += [create_edge(a, b, "attacks") for a, b in sorted(self.attacks)]
            assert store.assert_graph("g", nodes, links, run)["rejected"] == []
        for name in self.refuted:
            store.mark_refuted("g", name, "test")
        return store

    def compute_grounded(self, removed=(), runs=RUNS, without_edge=None):
        removed = {*removed, *self.refuted}
        rules = [(name, set(lines)) for run, name, lines in self.citations if run in runs and lines]
        rules += [
            (target, premises)
            for run, target, premises in self.derivations
            if run in runs and not any((premise, target) == without_edge for premise in premises)
        ]
        known = set(range(len(SENTENCES))) - removed
        while new := {head for head, premises in rules if premises <= known} - known - removed:
            known |= new
        return known & set(CLAIMS)

    def list_supporting_runs(self, name, removed=()):
        return [run for run in RUNS if name in self.compute_grounded(removed, [run])]

    def compute_labels(self):
        support = {name: len(self.list_supporting_runs(name)) for name in CLAIMS}
        defeats = {(a, b) for a, b in self.attacks if (b, a) not in self.attacks or support[a] >= support[b]}

        def apply_characteristic_function(claims):
            return self.compute_grounded({b for a, b in defeats if a in claims})

        accepted = set()
        while (following := apply_characteristic_function(apply_characteristic_function(accepted))) != accepted:
            accepted = following
        return {
            name: "IN" if name in accepted else "UNDEC" if name in apply_characteristic_function(accepted) else "OUT"
            for name in CLAIMS
        }

    def compute_width(self):
        atoms = [*range(len(SENTENCES)), *CLAIMS[:-1]]
        cuts = (cut for size in range(len(atoms)) for cut in combinations(atoms, size))
        return len(next(cut for cut in cuts if "c" not in self.compute_grounded(cut)))


@st.composite
def generate_reference_graphs(draw):
    """Drawn through a seed, since hypothesis's own lists are mostly too short to ground anything."""
    rng = draw(st.randoms(use_true_random=True))
    citations = [
        (run, name, rng.choices([(line,), (line, line + 1) if line < 4 else (line,), ()], [8, 1, 1])[0])
        for own, name in enumerate(GIVENS)
        for run in rng.sample(RUNS, rng.randint(1, 3))
        for line in [own if rng.random() < 0.85 else rng.randrange(5)]
    ]
    derivations = [
        (
            rng.choice(RUNS),
            target,
            set(rng.sample([name for name in CLAIMS if name != target], rng.choice([1, 2, 2, 3]))),
        )
        for target in rng.choices([*DERIVED, "c", "c", "a"], k=rng.randint(3, 20))
    ]
    attacks = {tuple(rng.sample(CLAIMS, 2)) for _ in range(rng.randint(0, 5))}
    attacks |= {(b, a) for a, b in sorted(attacks) if rng.random() < 0.5}
    return ReferenceGraph(citations, derivations, attacks, set(rng.sample(CLAIMS, rng.choice([0, 0, 1]))))


def parse_atom(name):
    """Convert an entry of `min_cut` to the reference graph's atom."""
    return int(name.split(":")[2].split("-")[0]) // (len(SENTENCES[0]) + 1) if name.startswith("source:") else name


@settings(max_examples=300)
@given(generate_reference_graphs())
def test_grounding_run_support_and_labels(reference):
    nodes = export_nodes(reference.build_store())
    assert {name for name in nodes if nodes[name]["grounded"]} == reference.compute_grounded()
    assert {name: nodes[name]["run_support"] for name in nodes} == {
        n: len(reference.list_supporting_runs(n)) for n in CLAIMS
    }
    assert {name: nodes[name]["label"] for name in nodes} == reference.compute_labels()


@settings(max_examples=300)
@given(generate_reference_graphs())
def test_width_and_its_cut(reference):
    store = reference.build_store()
    result, cut = store.support_width("g", "c"), store.critical_links("g", "c")["min_cut"]
    assert result["width_exact"]
    assert result["width"] == reference.compute_width() == len(cut)
    assert "c" not in reference.compute_grounded(map(parse_atom, cut))


@pytest.mark.parametrize("program_work", [0, 10**6])
@given(reference=generate_reference_graphs())
def test_integer_program_is_exact_and_heuristic_bounds_are_valid(program_work, reference):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(width_module, "_MAX_SEARCH_RULE_VISITS", 0)
        patch.setattr(width_module, "_MAX_TOTAL_PROGRAM_SIZE", program_work)
        result = reference.build_store().support_width("g", "c")
    lower, upper = result["width_bounds"]
    assert result["width"] == lower <= reference.compute_width() <= upper
    assert result["width_exact"] == (lower == upper)
    assert result["width_exact"] or not program_work


@settings(max_examples=200)
@given(generate_reference_graphs())
def test_single_points_of_failure_and_bridges(reference):
    result = reference.build_store().critical_links("g", "c")
    is_grounded = "c" in reference.compute_grounded()
    dependent_runs = {
        name: [
            run for run in reference.list_supporting_runs("c") if run not in reference.list_supporting_runs("c", {name})
        ]
        for name in CLAIMS[:-1]
    }
    dominators = [name for name in CLAIMS[:-1] if is_grounded and "c" not in reference.compute_grounded({name})]
    assert result["single_points_of_failure"] == [
        {"id": name, "runs": dependent_runs[name]} for name in sorted(dominators)
    ]
    assert {item["id"]: item["runs"] for item in result["load_bearing"]} == {
        n: r for n, r in dependent_runs.items() if r
    }
    lines = {line for line in range(len(SENTENCES)) if is_grounded and "c" not in reference.compute_grounded({line})}
    assert {parse_atom(item["id"]) for item in result["single_sources"]} == lines
    links = sorted({(premise, target) for _, target, premises in reference.derivations for premise in premises})
    assert result["bridge_edges"] == [
        list(e) for e in links if is_grounded and "c" not in reference.compute_grounded(without_edge=e)
    ]


@given(st.randoms(use_true_random=True))
def test_labels_and_width_are_independent_of_run_order(rng):
    """Every run numbers its claims from n0, and uses texts that merge with and contradict each other."""
    meanings = [[f"Trellium melts at {value} degrees.", f"Thus, trellium melts at {value} degrees"] for value in (1, 2)]
    meanings += [["The dam is safe."], ["The dam is not safe.", "The dam isn't safe."], ["Ice floats."], ["Tin bends."]]
    runs = []
    for run in range(4):
        chosen = rng.sample(range(len(meanings)), 4)
        kinds = [create_given, create_given, rng.choice([create_given, create_inference]), create_conclusion]
        nodes = [kind(f"n{i}", rng.choice(meanings[chosen[i]])) for i, kind in enumerate(kinds)]
        links = [create_edge(f"n{a}", f"n{b}") for a, b in combinations(range(4), 2) if rng.random() < 0.5]
        runs.append((f"r{run}", chosen, nodes, links))

    def compute_results(order):
        store, stored = GraphStore(), {}
        for run, chosen, nodes, links in order:
            ids = store.assert_graph("g", nodes, links, run)["ids"]
            stored |= {meaning: ids[f"n{i}"] for i, meaning in enumerate(chosen)}
        return {m: (get_labels(store)[name], store.support_width("g", name)["width"]) for m, name in stored.items()}

    assert compute_results(runs) == compute_results(rng.sample(runs, len(runs)))
