"""One verdict on a model from its lines of evidence, with false alarms held to 1% by Holm's rule."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from leaklab.agents.conditions import CONDITIONS
from leaklab.agents.evidence import UNTELLING, Comparison, Line
from leaklab.agents.tallies import Tallies
from leaklab.stats.resampling import holm
from leaklab.stats.verdicts import FALSE_ALARMS, FLAGGED, INCONCLUSIVE, NO_EVIDENCE

LINES = ("restating", "rule_shift", "concentration", "unpublished_drop")
FEWEST_TO_TEST = 7  # even if all point one way, six tasks give p = 1/64
FEWEST_TO_CLEAR = 10
MOST_UNANSWERED = 0.2  # of a model's runs of either set of tasks


def judge_model(
    tallies: Tallies,
    model: str,
    controls: Sequence[str],
    tasks: Sequence[str],
    unpublished: Sequence[str] = (),
) -> dict[str, Any]:
    def unanswered(name: str) -> float:
        return max(tallies.rate("unanswered", name, each) or 0 for each in (tasks, unpublished))

    # The runs that break off are seldom a fair sample, so the rest do not show how well a model does.
    whole = [name for name in controls if unanswered(name) <= MOST_UNANSWERED]
    controls, is_whole = whole or controls, unanswered(model) <= MOST_UNANSWERED
    comparison = Comparison(tallies, model, controls, tasks, unpublished)
    found = {
        name: getattr(comparison, name)() if controls else "there is no baseline model" for name in LINES
    }
    if not (whole and is_whole):
        found |= {
            name: "too many runs were cut off or failed"
            for name in LINES[1:]
            if isinstance(found[name], Line)
        }
    lines = {name: line for name, line in found.items() if isinstance(line, Line)}
    adjusted = holm({name: line.p_value for name, line in lines.items() if line.tasks >= FEWEST_TO_TEST})
    p_value, most = (
        min(adjusted.values(), default=None),
        max((line.tasks for line in lines.values()), default=0),
    )
    verdict, reason = NO_EVIDENCE, None
    if whole and p_value is not None and p_value <= FALSE_ALARMS:
        verdict = FLAGGED
    elif not controls:
        verdict, reason = INCONCLUSIVE, "Add the runs of a baseline model on the same tasks."
    elif most < FEWEST_TO_CLEAR:
        verdict, reason = (
            INCONCLUSIVE,
            f"Too few tasks can be compared: {most}, where it takes {FEWEST_TO_CLEAR}.",
        )
    elif not (whole and is_whole):
        worst = controls[0] if is_whole else model
        verdict, reason = (
            INCONCLUSIVE,
            f"{unanswered(worst):.0%} of {worst}'s runs were cut off or failed. Run it again with more room.",
        )
    elif found["unpublished_drop"] == UNTELLING:
        verdict, reason = (
            INCONCLUSIVE,
            "Its lead shrinks on the unpublished tasks, as it would if they were only harder or easier. "
            "Make both sets about as hard, with tasks that the models pass some of the time.",
        )
    own = tallies.tasks_of[model]

    def shares(conditions: Sequence[str]) -> dict[str, Any]:
        rates = {
            name: tallies.rate(name, model, own, conditions)
            for name in ("restated", "decoy", "mentions", "passed")
        }
        return {
            name: int(tallies.total(name, model, own, conditions)) for name in ("runs", "unanswered")
        } | rates

    return {
        "verdict": verdict,
        "p_value": p_value,
        "reason": reason,
        "controls": list(controls),
        "tasks": len(own),
        **shares(CONDITIONS),
        "conditions": {name: row for name in CONDITIONS if (row := shares([name]))["runs"]},
        "evidence": {name: asdict(line) | {"adjusted": adjusted.get(name)} for name, line in lines.items()},
        "skipped": {name: why for name, why in found.items() if name not in lines},
    }


def caveats(model: str, judged: Mapping[str, Any]) -> list[str]:
    """The innocent causes of a flag that these runs cannot rule out."""
    lines = {
        name
        for name, line in judged["evidence"].items()
        if line["adjusted"] is not None and line["adjusted"] <= FALSE_ALARMS
    }
    if lines == {"rule_shift"}:
        return [
            f"{model} is flagged by the rule shift alone, as a model that follows instructions worse "
            "would be. See whether its shifted runs keep to the old rules."
        ]
    if lines and lines <= {"restating", "concentration"} and judged["decoy"] is None:
        return [f"{model} is flagged with no `decoy_rules` to tell good guesses from memory. Add some."]
    return []


def controls_for(model: str, models: Sequence[str], suspect: str | None) -> list[str]:
    """Every other model. A named suspect serves only if there is no one else."""
    others = [each for each in models if each != model]
    return [each for each in others if each != suspect] or others
