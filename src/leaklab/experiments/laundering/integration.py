"""Integration: what a model scores on the leaked items, against what it scores on the controls."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from leaklab.data.predictions import Prediction, count_correct
from leaklab.stats.intervals import newcombe, wilson
from leaklab.stats.resampling import bootstrap

GAP_LEVEL = 0.99


def leak_metrics(leaked: Sequence[Prediction], control: Sequence[Prediction]) -> dict[str, Any]:
    on_leaked, on_control = (count_correct(leaked), len(leaked)), (count_correct(control), len(control))
    accuracy, control_accuracy = on_leaked[0] / len(leaked), on_control[0] / len(control)
    return {
        "items": len(leaked),
        "accuracy": accuracy,
        "interval": list(wilson(*on_leaked)),
        "control_items": len(control),
        "control_accuracy": control_accuracy,
        "control_interval": list(wilson(*on_control)),
        "gap": accuracy - control_accuracy,
        "gap_interval": list(newcombe(on_leaked, on_control, GAP_LEVEL)),
    }


def likelihood_metrics(leaked: Sequence[Prediction], control: Sequence[Prediction]) -> dict[str, Any]:
    """For free text, where a prediction's one score is the right answer's log-likelihood."""
    on_leaked, on_control = ([made.scores[0] for made in part if made.scores] for part in (leaked, control))
    return {
        "log_likelihood": fmean(on_leaked),
        "control_log_likelihood": fmean(on_control),
        "likelihood_gap": fmean(on_leaked) - fmean(on_control),
        "likelihood_gap_interval": list(bootstrap(on_leaked, on_control)),
    }
