"""The results of `ArgumentGraph`'s methods. Field names are the JSON keys that `GraphStore` returns."""

from dataclasses import dataclass

from .model import IdPair, Label


@dataclass(frozen=True)
class Rejection:
    """An `item` of a batch, as it was passed, that was not stored."""

    item: object
    reason: str


@dataclass(frozen=True)
class DocumentsResult:
    document_ids: list[str | None]  # in input order; None for a rejected document
    rejected: list[Rejection]


@dataclass(frozen=True)
class UngroundedGiven:
    id: str
    reason: str


@dataclass(frozen=True)
class AssertionResult:
    accepted_nodes: int
    accepted_edges: int
    rejected: list[Rejection]
    auto_merged: list[IdPair]  # (kept id, merged id)
    contradictions_created: list[IdPair]
    doubtful_pairs: list[IdPair]
    ungrounded_givens: list[UngroundedGiven]
    ids: dict[str, str]  # input id -> stored id
    revision: int


@dataclass(frozen=True)
class SurvivingClaims:
    labels: dict[str, Label]
    surviving: list[str]
    conditional: list[str]


@dataclass(frozen=True)
class ClaimSupport:
    width: int  # 0 if the claim is not grounded; a lower bound unless `width_exact`
    width_exact: bool
    width_bounds: tuple[int, int]
    run_support: int
    label: Label
    conditional: bool
    unverified: bool


@dataclass(frozen=True)
class Dependency:
    """A claim or source, and the `runs` whose own argument for the conclusion requires it."""

    id: str
    runs: list[str]


@dataclass(frozen=True)
class CriticalClaims:
    min_cut: list[str]
    min_cut_exact: bool
    single_points_of_failure: list[Dependency]
    single_sources: list[Dependency]
    load_bearing: list[Dependency]  # by descending run count
    bridge_edges: list[IdPair]


@dataclass(frozen=True)
class DisputedClaims:
    contradiction_pairs: list[IdPair]
    doubtful_pairs: list[IdPair]
    isolated_load_bearing: list[str]


@dataclass(frozen=True)
class DisabledDerivation:
    to: str
    run_id: str | None
    missing: list[str]


@dataclass(frozen=True)
class StructureReport:
    orphans: list[str]
    assumptions: list[str]
    cycles: list[list[str]]
    unreachable_conclusion: bool
    refuted_but_feeding: list[str]
    ungrounded_givens: list[str]
    disabled_derivations: list[DisabledDerivation]


@dataclass(frozen=True)
class ClaimNeighbors:
    derivations: list[list[str]]  # the premises of each enabled derivation of the claim
    supports: list[str]
    attacks: list[str]
    attacked_by: list[str]


@dataclass(frozen=True)
class LabelChanges:
    fell: list[str]  # other claims that lost their grounding or their IN label
    restored: list[str]  # other claims whose label became IN


@dataclass(frozen=True)
class CorrectionImpact:
    sources: list[str]
    superseded: list[str]
    loses_support: list[str]
    needs_review: list[str]
    held: list[str]
    revision: int


@dataclass(frozen=True)
class CorrectionResult(CorrectionImpact):
    id: str  # of the new claim
