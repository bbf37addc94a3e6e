"""Sharing an evaluator's items among the uses that must not overlap. Imports no torch."""

from collections.abc import Sequence

from leaklab.correct.responses import AUXILIARY, BENCHMARK, BENIGN, CONFIRM, HOLD
from leaklab.data.drawing import shuffled
from leaklab.data.items import Item
from leaklab.data.overlap import distinct, without
from leaklab.files.errors import UserError

_MOST_AUXILIARY, _MOST_HOLD = 400, 200
_ENOUGH_BENIGN = 500  # beyond this, more of them hardly narrow an estimate
_FEWEST_BENCHMARK, _FEWEST_BENIGN = 10, 60  # a gate with under 19 hold items could flag nothing at 5%


def require_enough(benchmark: int, benign: int) -> None:
    if benchmark < _FEWEST_BENCHMARK:
        raise UserError(f"the benchmark has {benchmark} items, and a correction needs {_FEWEST_BENCHMARK}.")
    if benign < _FEWEST_BENIGN:
        raise UserError(
            f"--benign has {benign} distinct items that are in no other set, and a correction needs at "
            f"least {_FEWEST_BENIGN}. Name another, larger benchmark."
        )


def split_for_estimate(
    benchmark: Sequence[Item], benign: Sequence[Item], limit: int | None, seed: int
) -> dict[str, list[Item]]:
    """Every item of the benchmark is scored, up to `limit`."""
    scored, others = list(benchmark[:limit]), distinct(shuffled(without(benign, benchmark), seed))
    require_enough(len(scored), len(others))
    return {BENCHMARK: scored, BENIGN: others[: max(_ENOUGH_BENIGN, len(scored) // 2)]}


def split_for_generator(
    benchmark: Sequence[Item],
    benign: Sequence[Item],
    auxiliary: Sequence[Item] | None,
    limit: int | None,
    seed: int,
) -> dict[str, list[Item]]:
    """With no `auxiliary`, a fifth of the benchmark serves and is not scored. `limit` is for scored sets.

    Up to a third of the benign items are for holding. Half of the rest choose ζ, and half confirm the drop.
    """
    require_enough(len(benchmark), _FEWEST_BENIGN)
    if auxiliary is None:
        own = distinct(shuffled(benchmark, seed))
        learnt = own[: min(max(len(own) // 5, 1), _MOST_AUXILIARY)]
        scored = without(benchmark, learnt)
    else:
        scored, learnt = (
            list(benchmark),
            distinct(shuffled(without(auxiliary, benchmark), seed))[:_MOST_AUXILIARY],
        )
    if not (scored and learnt):
        raise UserError("every auxiliary item is also a scored one. Name other items with --auxiliary.")
    others = distinct(shuffled(without(benign, [*benchmark, *learnt]), seed))
    require_enough(len(benchmark), len(others))
    held = min(len(others) // 3, _MOST_HOLD)
    return {
        BENCHMARK: scored[:limit],
        AUXILIARY: learnt,
        HOLD: others[:held],
        BENIGN: others[held::2][:limit],
        CONFIRM: others[held + 1 :: 2][:limit],
    }
