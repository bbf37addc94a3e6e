"""One verdict from every check, with their false alarms held to one rate."""

from dataclasses import dataclass, replace

from leaklab.audit.check import Check, Finding, Rests, Skipped
from leaklab.audit.checks import CHECKS
from leaklab.audit.evidence import Evidence
from leaklab.audit.inflation import Inflation, against_matched, against_peers, against_references
from leaklab.audit.matching import Matching, match
from leaklab.stats.verdicts import FALSE_ALARMS, FLAGGED, INCONCLUSIVE, NO_EVIDENCE, PRIMARY_SHARE


@dataclass(frozen=True)
class Judgement:
    """`shares` has each counted check's part of the false alarms. `p_value` allows for all of them."""

    verdict: str
    p_value: float | None
    inflation: Inflation
    findings: dict[str, Finding]
    shares: dict[str, float]
    skipped: dict[str, str]
    matching: Matching | None
    doubt: str | None = None  # why the answers allow no verdict


def _doubt(check: Check, matched: bool) -> str | None:
    if check.rests is Rests.ON_CONTROLS and not matched:
        return "the controls do not match"
    if check.rests is Rests.ON_MODELS and matched:
        return "matched controls are surer"
    return None


def _shares(counted: list[str], benchmarks: int) -> dict[str, float]:
    """Bonferroni's rule, weighted so that a dozen lesser checks cost the primary one little power."""
    first = PRIMARY_SHARE if len(counted) > 1 else 1.0
    return {
        name: (first if at == 0 else (1 - first) / (len(counted) - 1)) / benchmarks
        for at, name in enumerate(counted)
    }


def _inflation(evidence: Evidence, findings: dict[str, Finding], shares: dict[str, float]) -> Inflation:
    if "accuracy" in shares and evidence.control is not None:
        return against_matched(evidence.benchmark, evidence.control, FALSE_ALARMS * max(shares.values()))
    if "constat" in shares:
        return against_references(findings["constat"], FALSE_ALARMS * shares["constat"])
    if "peers" in shares:
        accuracy = evidence.benchmark.suspect.accuracy
        return against_peers(findings["peers"], accuracy, FALSE_ALARMS * shares["peers"])
    return Inflation()


def judge(evidence: Evidence, *, benchmarks: int = 1, thorough: bool = False) -> Judgement:
    """`benchmarks` is how many this audit names. Which checks count never depends on what they find."""
    matching = (
        match(evidence.benchmark, evidence.control) if evidence.control and evidence.benchmark else None
    )
    matched = matching is not None and not matching.faults
    findings, skipped = {}, {}
    for check in CHECKS:
        outcome: Finding | Skipped
        if check.thorough and not thorough:
            outcome = Skipped("--thorough")
        elif not len(evidence.benchmark) and check.rests is not Rests.ON_CHANCE:
            outcome = Skipped("items that carry no mark")
        else:
            outcome = check.test(evidence)
        if isinstance(outcome, Skipped):
            skipped[check.name] = outcome.needs
        else:
            findings[check.name] = replace(outcome, doubt=outcome.doubt or _doubt(check, matched))
    shares = _shares([name for name, finding in findings.items() if not finding.doubt], benchmarks)
    p_value = min((min(findings[name].p_value / share, 1.0) for name, share in shares.items()), default=None)
    if p_value is not None and p_value <= FALSE_ALARMS:
        verdict = FLAGGED
    elif p_value is None or (matching is not None and not matched and "constat" not in shares):
        verdict = INCONCLUSIVE
    else:
        verdict = NO_EVIDENCE
    return Judgement(
        verdict, p_value, _inflation(evidence, findings, shares), findings, shares, skipped, matching
    )
