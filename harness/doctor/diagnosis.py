"""Running the checks, and reporting them."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from inspect_ai.model import Model

from claimcut.doctor import checks
from claimcut.doctor.long_prompt import check_truncation
from claimcut.doctor.probes import Finding, Prober
from claimcut.solvers.client import EndpointError
from claimcut.solvers.client.usage import ModelUsageTotals


@dataclass(frozen=True)
class Diagnosis:
    model: str
    findings: dict[str, Finding]
    usage: ModelUsageTotals

    @property
    def is_trusted(self) -> bool:
        return all(finding.level != "fail" for finding in self.findings.values())

    def to_dict(self) -> dict[str, Any]:
        findings = {name: asdict(finding) for name, finding in self.findings.items()}
        totals = {"calls": self.usage.calls, "tokens": self.usage.tokens, "cost": self.usage.cost}
        return {"model": self.model, "trusted": self.is_trusted, "checks": findings, **totals}

    def __str__(self) -> str:
        lines = [self.model]
        for name, finding in self.findings.items():
            lines.append(f"{finding.level:<5} {name:<11} {finding.detail}")
            lines += [f"{'':<17} {finding.remedy}"] if finding.remedy else []
        totals = ["1 call" if self.usage.calls == 1 else f"{self.usage.calls} calls"]
        totals += [f"{self.usage.tokens:,} tokens"] if self.usage.tokens else []
        totals += [f"${self.usage.cost:.2g}"] if self.usage.cost else []
        verdict = "A run can be trusted" if self.is_trusted else "A run could not be trusted"
        return "\n".join([*lines, f"{verdict}. This check took {', '.join(totals)}."])


async def diagnose_model(model: Model, prompt_tokens: int) -> Diagnosis:
    """Run the checks on `model`. `prompt_tokens` is the length of the longest prompt that a run will send."""
    prober, findings = Prober(model), {}
    steps: dict[str, Callable[[Prober], Awaitable[Finding]]] = {
        "reachable": checks.check_reachability,
        "thinking": checks.check_thinking,
        "schema": checks.check_schema,
        "diversity": checks.check_diversity,
        "truncation": partial(check_truncation, tokens=prompt_tokens),
        "features": checks.check_features,
        "usage": checks.check_usage,
        "price": checks.check_price,
    }
    for name, check in steps.items():
        try:
            findings[name] = await check(prober)
        except EndpointError as error:
            findings["reachable"] = Finding("fail", error.provider_error.message, error.provider_error.remedy)
        if findings["reachable"].level == "fail":
            break
    return Diagnosis(str(model), findings, sum((probe.usage for probe in prober.probes), ModelUsageTotals()))
