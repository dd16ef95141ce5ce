"""Re-questioning: the verifier judges the answer and the claims that it depends on."""

from collections.abc import AsyncIterator, Callable, Sequence

from claimcut.solvers.argument import Argument
from claimcut.solvers.evidence.verdicts import Verdict
from claimcut.solvers.passages import Passage
from claimcut.solvers.protocols import EntailmentChecker


async def requestion_claims(
    argument: Argument, checker: EntailmentChecker, select_evidence: Callable[[str], Sequence[Passage]]
) -> AsyncIterator[None]:
    """Check the critical claims one at a time, and yield after each verdict that is applied to `argument`.

    A checker that fails its controls can neither confirm nor refute, but its objection still withholds `verified`.
    """
    checked_ids: set[str] = set()
    while claim := next((c for c in argument.list_claims_to_verify() if c.id not in checked_ids), None):
        checked_ids.add(claim.id)
        evidence = select_evidence(claim.claim)
        verdict = await checker.check_entailment(f"verify{len(checked_ids)}", claim.claim, evidence)
        is_unreliable = verdict in (Verdict.SUPPORTED, Verdict.REFUTED) and not await checker.passes_controls(evidence)
        if is_unreliable:
            verdict = Verdict.NOT_DETERMINABLE if verdict == Verdict.REFUTED else None
        if verdict:
            argument.record_verdict(claim.id, verdict)
            yield None
        if is_unreliable:
            return
