"""Publish a benchmark with private controls, and run a leaderboard that resists overfitting."""

from collections.abc import Callable, Sequence
from pathlib import Path

from leaklab.api.benchmarks import open_benchmark
from leaklab.data.reading import ReadOptions
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files.paths import user_path
from leaklab.holdout.creating import DEFAULT_BUDGET, CreateResult, create
from leaklab.holdout.folder import HoldoutFolder
from leaklab.holdout.rotating import RotateResult, rotate
from leaklab.holdout.standings import BoardResult, board_of
from leaklab.holdout.submitting import SubmitResult, submit


def holdout_create(
    folder: str | Path,
    benchmark: str | Path,
    *,
    open: bool = False,
    public: float | None = None,
    controls: float | None = None,
    reserves: Sequence[float] | None = None,
    marks: int | None = None,
    budget: int = DEFAULT_BUDGET,
    name: str | None = None,
    seed: int | None = None,
    options: ReadOptions = DEFAULT_OPTIONS,
    dry_run: bool = False,
    before_writing: Callable[[CreateResult], None] | None = None,
) -> CreateResult:
    """Split a benchmark at random into a part to publish, private controls and reserves.

    A size is a number of items, or a share below 1. Parts with no size share what is left.

    Args:
        folder: where `public/` and `private/` are made.
        benchmark: a file, a folder, a Hub id or a name in `conf/data/`.
        open: publish the answers too, with planted marks and a task for lm-evaluation-harness.
        public: the size of the part to publish.
        controls: the size of the part that stays private, for audits.
        reserves: a size for each later round, or `[0]` for none.
        marks: how many items to mark in each round; by default 32, or 3% if that is more.
        budget: a team's submissions in a round.
        name: for the card and the task; by default the folder's.
        seed: makes the split repeatable, and so less secret.
        options: how to read the benchmark, where that cannot be worked out.
        dry_run: only work out the parts.
        before_writing: is given the result before anything is written.
    """
    return create(
        HoldoutFolder(user_path(folder)),
        lambda: open_benchmark(benchmark, options),
        open=open,
        public=public,
        controls=controls,
        reserves=reserves,
        marks=marks,
        budget=budget,
        name=name,
        seed=seed,
        dry_run=dry_run,
        before_writing=before_writing,
    )


def holdout_submit(
    folder: str | Path,
    predictions: str | Path,
    *,
    team: str,
    protocol: str | None = None,
    deduplication: str | None = None,
    control: str | Path | None = None,
) -> SubmitResult:
    """Score a team's predictions on the shown half of the items. The other half gives the final ranking.

    Args:
        folder: the holdout.
        predictions: a file with an `id` and `predicted` for every published item.
        team: whose budget it is taken from.
        protocol: the entrant's own statement of how the model was prompted.
        deduplication: their statement of how the items were kept out of its training data.
        control: the same model's predictions on the private controls, made by whoever keeps the holdout.
    """
    return submit(HoldoutFolder(user_path(folder)), predictions, team, protocol, deduplication, control)


def holdout_board(folder: str | Path, *, round: int | None = None, exact: bool = False) -> BoardResult:
    """The ranking, and the signs that the published items are wearing out.

    Args:
        folder: the holdout.
        round: an earlier round, which comes with its final ranking.
        exact: give the final ranking, which is for the keeper alone until the round is over.
    """
    return board_of(HoldoutFolder(user_path(folder)), round, exact=exact)


def holdout_rotate(folder: str | Path, *, force: bool = False) -> RotateResult:
    """Retire the published part for a reserve.

    Every team starts the new round with a full budget. A rotation that was cut short is only finished.

    Args:
        folder: the holdout.
        force: retire even a round with no submissions. A reserve cannot be taken back.
    """
    return rotate(HoldoutFolder(user_path(folder)), force=force)
