"""Giving planted answers, as in CapBencher and DyePack. Its false alarms are exact, with no controls."""

from statistics import fmean

from leaklab.audit.check import Check, Finding, Rests, Skipped
from leaklab.audit.evidence import Evidence
from leaklab.stats.comparing import p_at_least


def test(evidence: Evidence) -> Finding | Skipped:
    tried = [(mark.is_hit(evidence.marked_answers), 1 / mark.options) for mark in evidence.marks]
    hits, chances = [hit for hit, _ in tried if hit is not None], [p for hit, p in tried if hit is not None]
    if not hits:
        return Skipped("--key: the key to marks planted in this benchmark")
    return Finding(p_at_least(sum(hits), chances), fmean(hits), fmean(chances), len(hits))


CHECK = Check("marks", test, rests=Rests.ON_CHANCE)
