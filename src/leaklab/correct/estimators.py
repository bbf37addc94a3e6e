"""Estimating the honest score from one pass of the suspect and a reference. Imports no torch.

An estimator learns, on items that did not leak, how the suspect's marks follow from the reference's answers,
and so predicts the benchmark's. docs/correcting.md gives the reasoning, and where the constants come from.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import hypot, sqrt

import numpy as np
from numpy.typing import NDArray

from leaklab.data.items import Item
from leaklab.data.predictions import Prediction, count_unanswered
from leaklab.stats.intervals import paired

Floats = NDArray[np.float64]

LEVEL = 0.9
_FALSE_ALARMS = 0.05
CORRECTED, UNCHANGED, UNINFORMATIVE = "corrected", "unchanged", "uninformative_reference"

# How far an honest score strays from the prediction, beyond chance. These are shares of the items.
_LEAST_SPREAD, _CONTROLS_SPREAD = 0.02, 0.01
# And so much of: a gain on the benign items, a loss there, and a lead over a weak reference.
_OF_GAIN, _MORE_IF_WEAK, _OF_LOSS, _OF_LEAD = 0.15, 0.4, 0.6, 0.2
_RIVAL = 0.65  # `benign_gain`'s share of the forecast, where a regression explains nothing
_TAIL = 4  # degrees of freedom: now and then a model has honestly learnt far more
_ABLE = 0.25  # of the way from chance to 100%
_WIDEST_MARGIN = 6.0  # in median margins
_MOST_CHOICES = 10  # more distinct answers than this are free text
_MOST_UNANSWERED = 0.25
_FEWEST_RIGHT = 5  # on free text
_GRID = np.arange(-1500, 1501) / 1000  # past 100%, or a perfect score would be beyond every honest one


@dataclass(frozen=True)
class Answers:
    """The suspect's and the reference's graded predictions on the same items."""

    items: Sequence[Item]
    suspect: Sequence[Prediction]
    reference: Sequence[Prediction]

    @property
    def marks(self) -> Floats:
        return np.array([bool(each.correct) for each in self.suspect], float)

    @property
    def reference_marks(self) -> Floats:
        return np.array([bool(each.correct) for each in self.reference], float)

    @property
    def gain(self) -> float:
        return float((self.marks - self.reference_marks).mean())

    @property
    def has_scores(self) -> bool:
        return all(len(each.scores or ()) > 1 for each in self.reference)

    @property
    def has_key(self) -> bool:
        return all(isinstance(item.answer, int) for item in self.items)

    @property
    def chance(self) -> Floats:
        """Zero for free text. A log without its items shows the choices by its scores, or else its picks."""
        picks = {each.predicted for each in (*self.suspect, *self.reference) if not each.unanswered}
        seen = len(picks) * (len(picks) <= min(_MOST_CHOICES, len(self.items) / 2))
        counts = [
            len(item.choices) if item.question else len(own.scores or theirs.scores or ()) or seen
            for item, own, theirs in zip(self.items, self.suspect, self.reference, strict=True)
        ]
        return np.array([1 / count if count > 1 else 0 for count in counts], float)

    def margins(self, *, keyed: bool) -> Floats:
        """How far the reference's right answer leads its best wrong one, in this set's median margins.

        Without the key, a wrong pick's lead over the runner-up stands in for how far behind it is.
        """

        def margin(item: Item, made: Prediction) -> float:
            scores = np.nan_to_num(np.array(made.scores, float)).clip(-1e9, 1e9)
            if keyed and isinstance(item.answer, int):
                return float(scores[item.answer] - np.delete(scores, item.answer).max())
            runner_up, best = np.sort(scores)[-2:]
            return float(best - runner_up if made.correct else runner_up - best)

        margins = np.array([*map(margin, self.items, self.reference)])
        scale = float(np.median(np.abs(margins))) or float(np.abs(margins).mean()) or 1.0
        return np.asarray((margins / scale).clip(-_WIDEST_MARGIN, _WIDEST_MARGIN), float)

    def skill(self) -> tuple[float, float]:
        """The reference's total lead over guessing, and that total's variance if it only guessed.

        Where it can, it counts the wrong choices that rank below the right one, which sees more than marks.
        """
        if not (self.has_scores and self.has_key):
            chance = self.chance
            return float((self.reference_marks - chance).sum()), float((chance * (1 - chance)).sum())
        lead = variance = 0.0
        for item, made in zip(self.items, self.reference, strict=True):
            scores = np.array(made.scores, float)
            ranks = (scores[:, None] > scores).mean(1) - (scores[:, None] < scores).mean(1)
            lead, variance = lead + ranks[int(item.answer or 0)], variance + float((ranks**2).mean())
        return lead, variance


@dataclass(frozen=True)
class Forecast:
    """The suspect's honest chance on each item of each set, and the standard error of the first's mean."""

    chances: list[Floats]
    error: float
    item_variance: float  # of one item's mark about its chance
    unexplained: float = 0.0  # the share of the marks' variance that a regression leaves


Estimator = Callable[[Answers, Sequence[Answers]], Forecast]


def _logistic(values: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(values / 2)


def _logit(shares: Floats) -> Floats:
    shares = shares.clip(0.02, 0.98)
    return np.log(shares / (1 - shares))


def benign_map(benign: Answers, sets: Sequence[Answers]) -> Forecast:
    """Logistic regression of the suspect's mark on the reference's margin, or on its mark if it has none."""
    every = [benign, *sets]
    by_margin, keyed = all(each.has_scores for each in every), all(each.has_key for each in every)
    known, *wanted = (
        np.column_stack([np.ones(len(each.items)), values])
        for each in every
        for values in [each.margins(keyed=keyed) if by_margin else 2 * each.reference_marks - 1]
    )
    # Newton's method. The faint prior keeps it finite where the reference predicts every mark.
    weights, prior, marks = np.zeros(2), np.diag([0.1, 0.01]), benign.marks
    for _ in range(50):
        fitted = _logistic(known @ weights)
        curvature = (known.T * fitted * (1 - fitted)) @ known + prior
        weights += np.linalg.solve(curvature, known.T @ (marks - fitted) - prior @ weights).clip(-1, 1)
    # What the reference leaves unexplained is partly guessing, which pays more among fewer choices.
    unexplained = min(float(((marks - fitted) ** 2).mean() / max(marks.var(), 1e-9)), 1.0)
    usual = _logit(benign.chance).mean()
    chances = [
        _logistic(rows @ weights + unexplained * (_logit(each.chance) - usual) * alike(each, benign))
        for rows, each in zip(wanted, sets, strict=True)
    ]
    variances = chances[0] * (1 - chances[0])
    slope = variances @ wanted[0] / len(variances)
    error = sqrt(slope @ np.linalg.solve(curvature, slope))
    return Forecast(chances, error, float(variances.mean()), unexplained)


def benign_gain(benign: Answers, sets: Sequence[Answers]) -> Forecast:
    """The reference's score, plus whatever the suspect gains on it on the benign items."""
    variance = float((benign.marks - benign.reference_marks).var()) + 1 / len(benign.items)
    chances = [each.reference_marks + benign.gain for each in sets]
    return Forecast(chances, sqrt(variance / len(benign.items)), variance)


ESTIMATORS: Mapping[str, Estimator] = {"benign_map": benign_map, "benign_gain": benign_gain}
DEFAULT_ESTIMATOR = "benign_map"


def alike(one: Answers, other: Answers) -> bool:
    """Whether both have choices, or both are free text."""
    return bool(one.chance.any() == other.chance.any())


def is_informative(own: Sequence[Answers], benign: Answers) -> bool:
    """Whether the reference beats guessing on the benchmark, and more clearly with the benign items too.

    Its unanswered items would pass for ignorance, so it must have few.
    """
    if any(count_unanswered(each.reference) > _MOST_UNANSWERED * len(each.items) for each in (*own, benign)):
        return False
    if not own[0].chance.any():
        return sum(each.reference_marks.sum() for each in own) >= _FEWEST_RIGHT
    skills = [each.skill() for each in own]
    lead, variance = np.sum(skills, 0)
    pooled, pooled_variance = np.sum([*skills, benign.skill()], 0)
    is_clear = lead > 2.33 * sqrt(variance)
    return bool(is_clear or (lead > 1.64 * sqrt(variance) and pooled > 2 * sqrt(pooled_variance)))


@dataclass(frozen=True)
class Estimate:
    """`predicted` is the forecast alone. `accuracy` weighs it against the chance that nothing leaked."""

    verdict: str
    accuracy: float | None = None
    interval: tuple[float, float] | None = None
    predicted: float | None = None


def _normal(centre: float, spread: float) -> Floats:
    density: Floats = np.exp(-0.5 * ((_GRID - centre) / max(spread, 1e-3)) ** 2) + 1e-300
    return density / density.sum()


def _student(centre: float, spread: float) -> Floats:
    return np.asarray((1 + ((_GRID - centre) / spread) ** 2 / _TAIL) ** (-(_TAIL + 1) / 2), float)


def _blurred(density: Floats, spread: float) -> Floats:
    return np.asarray(np.convolve(density, _normal(0, spread), "same"), float)


def _quantile(density: Floats, share: float) -> float:
    return float(_GRID[np.searchsorted(density.cumsum(), share * density.sum()).clip(0, len(_GRID) - 1)])


def _transfer_spread(benchmark: Answers, benign: Answers, predicted: float) -> float:
    """How far honest learning may differ between the benign items and the benchmark."""
    chance, reference = float(benchmark.chance.mean()), float(benchmark.reference_marks.mean())
    weakness = min(max(1 - (reference - chance) / (1 - chance) / _ABLE, 0), 1)
    if not alike(benchmark, benign):  # a gain among choices says little of free text
        weakness = 1.0
    lead = max(float(benchmark.marks.mean()) - predicted, 0)
    gain = max((_OF_GAIN + _MORE_IF_WEAK * weakness) * benign.gain, -_OF_LOSS * benign.gain)
    return hypot(_LEAST_SPREAD, gain, _OF_LEAD * weakness * lead)


def estimate(
    benchmark: Answers, benign: Answers, controls: Answers | None = None, method: str = DEFAULT_ESTIMATOR
) -> Estimate:
    """What the suspect would have scored on these items had none leaked, with a `LEVEL` interval.

    The score is left as it is unless it beats the reference's, and honest learning would seldom reach it. For
    the interval, a leak is beforehand as likely as none, and any size of leak as likely as any other.
    """
    own = [benchmark, *([controls] if controls else [])]
    if not is_informative(own, benign):
        return Estimate(UNINFORMATIVE)
    forecast, raw = ESTIMATORS[method](benign, own), float(benchmark.marks.mean())
    predicted = float(forecast.chances[0].mean().clip(0, 1))
    spread = _transfer_spread(benchmark, benign, predicted)
    # A regression pulls the forecast towards the benign set's accuracy. Fine-tuning often does too, but not
    # always, so the forecast that has no such pull keeps a share.
    rival, share = float(benign_gain(benign, own).chances[0].mean().clip(0, 1)), _RIVAL * forecast.unexplained
    tails = (1 - share) * _student(predicted, spread) + share * _student(rival, spread)
    expected = _blurred(tails, forecast.error)
    if controls:
        surprises = controls.marks - forecast.chances[1]
        error = sqrt(max(float(surprises.var()), forecast.item_variance) / len(surprises))
        expected *= _normal(predicted + float(surprises.mean()), hypot(error, _CONTROLS_SPREAD))
    luck = sqrt(forecast.item_variance / len(benchmark.items))
    honest, possible = _blurred(expected, luck), _GRID >= 0
    # Even with no leak, the same training would not give the same marks twice.
    clean = np.interp(raw, _GRID, honest) * _normal(raw, luck)
    leaked = honest * possible * (raw > _GRID) * (_GRID[1] - _GRID[0]) / max(1 - predicted, 0.1)
    either = (clean + leaked) * possible
    low, high = (_quantile(either, (1 + side * LEVEL) / 2) for side in (-1, 1))
    is_ahead = paired(benchmark.marks.tolist(), benchmark.reference_marks.tolist(), LEVEL)[0] > 0
    is_leak = is_ahead and honest[raw <= _GRID].sum() < _FALSE_ALARMS * honest.sum()
    accuracy = _quantile(leaked, 0.5) if is_leak else raw
    interval = min(low, accuracy), min(max(high, accuracy), 1.0)
    return Estimate(CORRECTED if is_leak else UNCHANGED, accuracy, interval, predicted)
