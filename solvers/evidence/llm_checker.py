"""The verifier: a model that judges one claim against passages in a fresh context, without seeing the graph."""

from collections.abc import Sequence
from itertools import islice

from inspect_ai.util import collect

from claimcut.solvers.client import Caller
from claimcut.solvers.evidence.control_claims import generate_control_claims
from claimcut.solvers.evidence.verdicts import REASONED_VERDICT, Verdict, parse_verdict
from claimcut.solvers.passages import Passage

CONTROL_COUNT = 2


class ModelEntailmentChecker:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._has_passed_controls: bool | None = None

    async def check_entailment(self, name: str, claim: str, evidence: Sequence[Passage]) -> Verdict | None:
        answer = await REASONED_VERDICT.request_verdict(self._caller, name, claim, evidence, role="verifier")
        return Verdict.NOT_DETERMINABLE if answer.abstained else parse_verdict(answer.text)

    async def passes_controls(self, evidence: Sequence[Passage]) -> bool:
        """The controls run once for each problem. Each shows only its own passage, which limits their cost."""
        if self._has_passed_controls is None:
            self._has_passed_controls = await self._run_controls(evidence)
        return self._has_passed_controls

    async def _run_controls(self, evidence: Sequence[Passage]) -> bool:
        controls = list(islice(generate_control_claims(evidence), CONTROL_COUNT))
        for number, control in enumerate(controls, 1):
            on_true, on_false = await collect(
                self.check_entailment(f"control{number}.true", control.true_claim, [control.passage]),
                self.check_entailment(f"control{number}.false", control.false_claim, [control.passage]),
            )
            if on_true != Verdict.SUPPORTED or on_false not in (Verdict.REFUTED, Verdict.NOT_DETERMINABLE):
                return False
        return bool(controls)
