"""A verdict stands only if it would whatever the doubtful answers had been.

A reply that failed, is empty or was cut off is *lost*: it says nothing of what the model knows. One that is
whole and commits to nothing is the model's own doing. What two sets lack alike makes no gap between them,
so of each kind only one set's excess is in doubt. Unscored samples cast doubt only on a flag.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leaklab.audit.check import Finding, Rests
from leaklab.audit.checks import CHECKS
from leaklab.audit.evidence import CORRECT, MARGIN, NO_ANSWER, Evidence, Group
from leaklab.audit.inflation import NEGLIGIBLE, Inflation
from leaklab.audit.verdict import Judgement
from leaklab.stats.comparing import p_higher
from leaklab.stats.verdicts import FALSE_ALARMS, FLAGGED, INCONCLUSIVE, NO_EVIDENCE

_MOST_LOST, _MOST_UNSCORED = 0.25, 0.5  # of a set, for finding nothing to mean anything
_MOST_UNEVEN = 0.02  # between the sets' shares of unanswered replies
_MOST_PEERS_LOST = 0.1  # of the other models, on an item that is still compared
_ON_REPLIES = frozenset(("margin", "accuracy", "subsets", "constat", "peers", "wrong_keys"))
_ON_MODELS = frozenset(check.name for check in CHECKS if check.rests is Rests.ON_MODELS)
_REASONS = {"cut_off": "cut off", "failed": "failed", "empty": "blank", NO_ANSWER: "with no answer in them"}
_CURES = {
    "cut_off": "give the model more tokens (--max-new-tokens)",
    "failed": "ask the failed items again",
    "empty": "ask again where the reply is blank, with more tokens if the model thinks first",
    NO_ANSWER: "check that the prompt suits the model, and the judge or the log's --metric its replies",
}


def allowing_for_unanswered(evidence: Evidence, judgement: Judgement) -> Judgement:
    """The judgement, or an inconclusive one whose `doubt` gives the cause and the cure."""
    sets = _sets(evidence)
    is_void = any(group.suspect.is_mostly_unanswered for group in sets.values())
    cause: str | None
    if judgement.verdict == FLAGGED:
        kept = _surviving(evidence, judgement, is_void)
        if kept.verdict == FLAGGED:
            return kept
        cause = _all_wrong(sets) or _explained(evidence, "The evidence of a leak could be due to that alone")
        return _inconclusive(kept, cause)
    marked = list(evidence.marked_answers.values())
    if is_void or any(map(_lacks_too_many, sets.values())):
        return _inconclusive(
            judgement, _explained(evidence, "That is too many for the accuracy to mean anything")
        )
    if cause := _all_wrong(sets):
        return _inconclusive(judgement, cause)
    if judgement.verdict != NO_EVIDENCE:
        return judgement
    if 2 * marked.count("") > len(marked):
        cause = f"{marked.count(''):,} of the {len(marked):,} marked items are unanswered. Ask them again."
        return _inconclusive(judgement, cause)
    if _are_uneven(evidence):
        return _inconclusive(judgement, _explained(evidence, "The two sets fared too differently to compare"))
    scored = replace(
        evidence,
        benchmark=replace(evidence.benchmark, unscored=0),
        control=evidence.control and replace(evidence.control, unscored=0),
    )
    if hidden_inflation(scored) > NEGLIGIBLE:
        worst = _p_values(_tilted(scored, for_suspect=False), judgement)
        if min(worst.values(), default=1) <= FALSE_ALARMS:
            return _inconclusive(judgement, _explained(evidence, "A leak could hide among those"))
    return judgement


def hidden_inflation(evidence: Evidence) -> float:
    """The most by which the benchmark's lead could exceed what was measured."""
    worst = _sets(_tilted(evidence, for_suspect=False))
    return sum(
        abs(worst[name].suspect.accuracy - own.suspect.accuracy) for name, own in _sets(evidence).items()
    )


def _sets(evidence: Evidence) -> dict[str, Group]:
    named = {"the benchmark": evidence.benchmark, "the controls": evidence.control}
    return {name: group for name, group in named.items() if group}


def _unscored_share(group: Group) -> float:
    return group.unscored / (len(group) + group.unscored)


def _lacks_too_many(group: Group) -> bool:
    return bool(group.suspect.lost.mean() > _MOST_LOST) or _unscored_share(group) > _MOST_UNSCORED


def _are_uneven(evidence: Evidence) -> bool:
    if not (evidence.benchmark and evidence.control):
        return False
    ours, theirs = (1.0 * (group.suspect.reasons != "") for group in (evidence.benchmark, evidence.control))
    is_beyond_chance = 2 * min(p_higher(ours, theirs), p_higher(theirs, ours)) <= FALSE_ALARMS
    return is_beyond_chance and abs(ours.mean() - theirs.mean()) > _MOST_UNEVEN


def _surviving(evidence: Evidence, judgement: Judgement, is_void: bool) -> Judgement:
    """Without the raised checks that the missing answers could explain. Token probabilities need no reply."""
    kindest = _tilted(evidence, for_suspect=True)
    if judgement.shares.keys() & _ON_MODELS:
        kindest = _where_all_answered(kindest)
    worst, findings, shares = _p_values(kindest, judgement), dict(judgement.findings), dict(judgement.shares)
    for name, p_value in worst.items():
        if findings[name].p_value / shares[name] <= FALSE_ALARMS < p_value:
            findings[name] = replace(findings[name], doubt="missing answers could explain it")
            del shares[name]
    p_value = min((findings[name].p_value / share for name, share in shares.items()), default=1.0)
    return replace(
        judgement,
        verdict=FLAGGED if p_value <= FALSE_ALARMS else INCONCLUSIVE,
        p_value=p_value,
        inflation=Inflation() if is_void else judgement.inflation,
        findings=findings,
        shares=shares,
    )


def _p_values(evidence: Evidence, judgement: Judgement) -> dict[str, float]:
    """Of the counted checks that rest on the replies, on other evidence, each allowing for all the checks."""
    found = {}
    for check in CHECKS:
        if check.name in _ON_REPLIES and check.name in judgement.shares:
            outcome = check.test(evidence) if evidence.benchmark else None
            p_value = outcome.p_value if isinstance(outcome, Finding) else 1.0
            found[check.name] = p_value / judgement.shares[check.name]
    return found


def _tilted(evidence: Evidence, *, for_suspect: bool) -> Evidence:
    """With every doubtful item going the suspect's way, or every one going against it."""
    benchmark, control = evidence.benchmark, evidence.control
    if not benchmark:
        return evidence
    if control is None:
        lost = np.flatnonzero(benchmark.suspect.lost | benchmark.is_doubtful)
        return evidence if for_suspect else replace(evidence, benchmark=_marked(benchmark, lost, True))
    raised, lowered = (control, benchmark) if for_suspect else (benchmark, control)
    raised, lowered = _filled(_made_right(raised, lowered), lowered, True), _filled(lowered, raised, False)
    benchmark, control = (lowered, raised) if for_suspect else (raised, lowered)
    wrong_keys = evidence.wrong_keys
    if wrong_keys is not None:
        wrong_keys = np.pad(wrong_keys, (0, len(benchmark) - len(wrong_keys)))
    return replace(evidence, benchmark=benchmark, control=control, wrong_keys=wrong_keys)


def _marked(group: Group, at: np.ndarray, right: bool) -> Group:
    values = {key: row.copy() for key, row in group.suspect.values.items()}
    values[CORRECT][at] = right
    if MARGIN in values:
        values[MARGIN][at] = np.inf if right else -np.inf
    return replace(group, suspect=replace(group.suspect, values=values))


def _made_right(group: Group, other: Group) -> Group:
    def excess(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        return _spread(np.flatnonzero(ours), max(round(ours.sum() - theirs.mean() * len(ours)), 0))

    ours, theirs = group.suspect, other.suspect
    lost = np.arange(len(group)) if group.is_doubtful else excess(ours.lost, theirs.lost)
    return _marked(group, np.r_[lost, excess(ours.reasons == NO_ANSWER, theirs.reasons == NO_ANSWER)], True)


def _filled(group: Group, other: Group, right: bool) -> Group:
    """With an item for each unscored one in excess. It takes all but its grade from a scored one."""
    excess = max(round(group.unscored - _unscored_share(other) * (len(group) + group.unscored)), 0)
    scored = np.arange(len(group))
    added = len(group) + np.arange(excess)
    filled = group.take(np.r_[scored, _spread(scored, excess)])
    return _marked(replace(filled, units=np.r_[group.units, -1 - added]), added, right)


def _spread(places: np.ndarray, count: int) -> np.ndarray:
    return places[np.arange(count) * len(places) // max(count, 1)]


def _where_all_answered(evidence: Evidence) -> Evidence:
    """A peer's lost reply would pass for a miss, and so make the item look hard."""

    def answered(group: Group) -> np.ndarray:
        lost = [measured.lost for measured in group.others if measured.can_be_peer]
        return np.asarray(np.mean(lost or [group.suspect.lost], axis=0) <= _MOST_PEERS_LOST)

    at = np.flatnonzero(answered(evidence.benchmark) & ~evidence.benchmark.suspect.lost)
    control = evidence.control and evidence.control.take(np.flatnonzero(answered(evidence.control)))
    wrong_keys = None if evidence.wrong_keys is None else evidence.wrong_keys[at]
    return replace(
        evidence, benchmark=evidence.benchmark.take(at), control=control or None, wrong_keys=wrong_keys
    )


def _inconclusive(judgement: Judgement, doubt: str) -> Judgement:
    findings = {
        name: replace(finding, doubt=finding.doubt or "too many answers are missing or wrong")
        for name, finding in judgement.findings.items()
    }
    return Judgement(
        INCONCLUSIVE, None, Inflation(), findings, {}, judgement.skipped, judgement.matching, doubt
    )


def _all_wrong(sets: dict[str, Group]) -> str | None:
    void = {
        name: own
        for name, own in sets.items()
        if (own.is_doubtful or not own.suspect.accuracy) and not own.suspect.is_mostly_unanswered
    }
    if not void:
        return None
    which = "Most right answers" if any(own.suspect.accuracy for own in void.values()) else "All answers"
    return (
        f"{which} to {' and to '.join(void)} are marked wrong, so the accuracy shows nothing. Check the key "
        "and the judge. For logs, choose another --metric, or --metric leaklab to mark the replies again."
    )


def _explained(evidence: Evidence, consequence: str) -> str:
    facts, cures = zip(*_missing(evidence), strict=True)
    cure = "; ".join(dict.fromkeys(cures))
    return f"{'; '.join(facts)}. {consequence}. {cure[0].upper()}{cure[1:]}."


def _missing(evidence: Evidence) -> Iterator[tuple[str, str]]:
    """What is missing from each set, and the cure for most of it."""
    for name, group in _sets(evidence).items():
        if counts := Counter(filter(None, group.suspect.reasons)).most_common():
            kinds = ", ".join(f"{count:,} {_REASONS[why]}" for why, count in counts)
            fact = (
                f"{group.suspect.unanswered:,} of {len(group):,} replies to {name} are unanswered ({kinds})"
            )
            yield fact, _CURES[counts[0][0]]
        if group.unscored:
            fact = f"{group.unscored:,} of {len(group) + group.unscored:,} samples of {name} are unscored"
            yield fact, "finish the run, and score every sample"
        if lost := sum(int(measured.lost.sum()) for measured in group.others):
            fact = (
                f"{lost:,} of the other models' replies to {name} are unanswered (blank, failed or cut off)"
            )
            yield fact, "ask the other models again, or leave out those with blanks"
