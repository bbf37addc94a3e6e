"""Agreeing with published answers that are known to be wrong, more often than equally strong models do."""

from leaklab.audit.check import Check, Finding, Rests, Skipped
from leaklab.audit.comparing import FEWEST_ITEMS
from leaklab.audit.evidence import Evidence
from leaklab.audit.peers import TOO_FEW_PEERS, beyond_peers, distinct_grades, share_variance


def test(evidence: Evidence) -> Finding | Skipped:
    wrong = evidence.wrong_keys
    if wrong is None or min(wrong.sum(), (~wrong).sum()) < FEWEST_ITEMS:
        return Skipped(f"--wrong-keys: at least {FEWEST_ITEMS} of the items whose published answer is wrong")
    if (found := distinct_grades([evidence.benchmark])) is None:
        return TOO_FEW_PEERS
    agreed, count = found[0][:, wrong].mean(1), int(wrong.sum())
    return beyond_peers(found[0][:, ~wrong].mean(1), agreed, share_variance(agreed, count), count)


CHECK = Check("wrong_keys", test, rests=Rests.ON_MODELS)
