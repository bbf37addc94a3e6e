"""Split a benchmark into a guarded holdout."""

import hashlib
import random
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from leaklab.data.choice_order import interchangeable
from leaklab.data.inspection import LOPSIDED_LEVEL, AnswerPositions, answer_positions, inspect_items
from leaklab.data.items import Item, fingerprint
from leaklab.data.judging import default_judge, short_reference
from leaklab.data.reading.benchmark import Benchmark
from leaklab.data.reading.table import quoted
from leaklab.files.display import Block, Result, TableText, percent
from leaklab.files.errors import UserError, require_counts
from leaklab.files.paths import full_path, shown_path
from leaklab.holdout.folder import HoldoutFolder
from leaklab.holdout.planting import USUAL_MARKS, usual_marks
from leaklab.holdout.publishing import new_canary, subjects_tell
from leaklab.holdout.rounds import (
    MARKED,
    SHOWN,
    Round,
    Terms,
    anonymised,
    new_round,
    unscored_round,
    with_shuffled_choices,
)
from leaklab.holdout.splitting import dealt, items_in, part_sizes, units_of
from leaklab.holdout.store import CONTROLS
from leaklab.stats.intervals import wilson
from leaklab.stats.verdicts import FALSE_ALARMS, PRIMARY_SHARE

DEFAULT_BUDGET = 10
_TELLING_SHARE = 0.9  # of answers in one position, at which a model scores by position alone


@dataclass(frozen=True)
class Part:
    """For a score of 50%: half the width of its 95% interval, on the whole part and as the board shows it.

    `detectable` is the inflation that accuracy would show against the controls, four times in five.
    """

    name: str
    items: int
    marked: int
    margin: float
    board_margin: float | None
    detectable: float | None


@dataclass(frozen=True)
class CreateResult(Result):
    """`audit` is the command that checks a model against this holdout."""

    folder: str
    name: str
    open: bool
    written: bool
    parts: list[Part]
    budget: int
    upload: str
    back_up: str
    audit: str
    warnings: list[str] = field(default_factory=list)

    def parts_table(self) -> TableText:
        def plus_minus(margin: float | None) -> str:
            return "" if margin is None else f"±{percent(margin)}"

        columns = {
            "Part": [part.name for part in self.parts],
            "Items": [f"{part.items:,}" for part in self.parts],
            "Marked": [f"{part.marked:,}" * bool(part.marked) for part in self.parts],
            "95% interval": [plus_minus(part.margin) for part in self.parts],
            "On the board": [plus_minus(part.board_margin) for part in self.parts],
            "Detectable inflation": [percent(part.detectable) for part in self.parts],
        }
        shown = {heading: cells for heading, cells in columns.items() if any(cells)}
        return TableText(
            f"{self.name}, in points at a score of 50%",
            list(shown),
            [*map(list, zip(*shown.values(), strict=True))],
        )

    def next_steps(self) -> list[str]:
        if not self.written:
            return ["Nothing was written."]
        held = "has the answers. Add your licence to its README.md" if self.open else "has no answers"
        upload, back_up = shown_path(self.upload), shown_path(self.back_up)
        return [
            f"Upload {upload}, and nothing else. It {held}.",
            f"Back up {back_up}, and never share it or the file that it came from.",
            f"The items have new ids. {back_up}/ids.jsonl leads back to yours.",
            f"To check a model later: {self.audit}",
        ]

    def blocks(self) -> Iterator[Block]:
        yield self.parts_table()
        yield from self.next_steps()


def _margin(items: int) -> float:
    return 0.5 - wilson(items / 2, items)[0]


def _parts(rounds: Sequence[Round], controls: int) -> list[Part]:
    from leaklab.stats.comparing import detectable_gap

    parts = []
    for each in rounds:
        name, marked = (
            "public" if each.number == 1 else f"reserve {each.number - 1}",
            each.roles.count(MARKED),
        )
        count = len(each.items)
        detectable = (
            min(detectable_gap(0.5, count - marked, controls, FALSE_ALARMS * PRIMARY_SHARE), 0.5)
            if controls
            else None
        )
        parts.append(Part(name, count, marked, _margin(count), _margin(each.roles.count(SHOWN)), detectable))
    if controls:
        parts.insert(1, Part("controls", controls, 0, _margin(controls), None, None))
    return parts


def _is_nearly_one_position(positions: AnswerPositions | None) -> bool:
    if positions is None or positions.p_value >= LOPSIDED_LEVEL:
        return False
    return max(positions.counts) >= _TELLING_SHARE * sum(positions.counts)


def _draw(
    opened: Benchmark, sizes: Sequence[int], marks: int | None, judge: str | None, rng: random.Random
) -> list[Round]:
    """The controls, the published part, then each reserve."""
    published, held, *spare = dealt(units_of(opened.items), sizes, rng)
    if sizes[1] and not held:
        raise UserError(
            f"{opened.name} has too few passages or problems to split, since the items on each stay together."
        )
    rounds = [unscored_round(CONTROLS, held, opened.places)]
    for number, part in enumerate([published, *spare], 1):
        count = len(items_in(part))
        if marks and marks > count // 2:
            raise UserError(f"--marks {marks} is more than half of a part of {count:,} items.")
        planted = usual_marks(count) if marks is None else marks
        rounds.append(new_round(number, part, opened.places, planted, judge, rng))
    return [anonymised(part, rng) for part in rounds]


def _earlier_draw(target: HoldoutFolder, request: str) -> list[Round]:
    """Some of its files may be in `public/` already, so it is finished and never drawn again."""
    with target.opened(settle=False) as store:
        if store.request not in (None, request):
            raise UserError(
                f"{target.root} holds an unfinished holdout, made from other items or flags. Type that "
                "command again to finish it, or name a new folder."
            )
        return [store.round(number) for number in range(store.last_round + 1)]


def _long_answers(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if "\n" in short_reference(str(item.answer), "exact").strip()]


def _judge(items: Sequence[Item]) -> str | None:
    if items[0].choices:
        return "choice"
    judge = default_judge(items)
    return None if judge == "exact" and _long_answers(items) else judge


def _judge_warnings(items: Sequence[Item], judge: str | None) -> list[str]:
    """One odd answer is enough, and that cannot be undone once the items are published."""
    if judge:
        return []
    long = _long_answers(items)
    return [
        f"{len(long):,} of the {len(items):,} answers span several lines, such as that of "
        f"{quoted(long[0].question)}, so it can have no marks and take no submissions."
    ]


def _fixed_choice_warnings(items: Sequence[Item]) -> list[str]:
    """Choices such as "Both A and B" cannot move, so a habit in placing them stays."""
    fixed = [item for item in items if not any(item.answer in group for group in interchangeable(item))]
    if (positions := answer_positions(fixed)) is None or positions.p_value >= LOPSIDED_LEVEL:
        return []
    return [
        f"in {len(fixed):,} items the right choice cannot move without changing its meaning, and in "
        f"{max(positions.counts):,} of them it is in the same place. Entrants could guess that."
    ]


def _task_name(name: str | None, folder: Path) -> str:
    if name is None:
        return re.sub(r"\W+", "_", folder.resolve().name.lower(), flags=re.ASCII).strip("_") or "holdout"
    if not re.fullmatch(r"\w[\w-]*", name, re.ASCII):
        raise UserError("--name may hold only letters, digits, `_` and `-`, since it names a task.")
    return name


def _audit_command(folder: HoldoutFolder, *, is_open: bool, controls: bool, marks: bool) -> str:
    words = ["leaklab", "audit", "MODEL", folder.questions if is_open else folder.answers]
    words += ["--control", folder.controls] * controls + ["--key", folder.key] * marks
    return shlex.join(map(str, words))


def create(
    target: HoldoutFolder,
    read: Callable[[], Benchmark],
    *,
    open: bool,
    public: float | None,
    controls: float | None,
    reserves: Sequence[float] | None,
    marks: int | None,
    budget: int,
    name: str | None,
    seed: int | None,
    dry_run: bool,
    before_writing: Callable[[CreateResult], None] | None,
) -> CreateResult:
    require_counts({"--budget": budget})
    if marks is not None and (marks < 0 or not open):
        raise UserError(
            "--marks takes a number of items from 0, and needs --open: marks are published answers."
        )
    task_name = _task_name(name, target.root)
    if not (is_resumed := target.is_unfinished()):
        target.require_free()
    opened = read()
    opened.require_answers()
    judge, warnings = _judge(opened.items), list(opened.warnings)
    content = fingerprint(opened.items)
    asked = content, open, public, controls, reserves, marks, budget, task_name, seed
    request = hashlib.sha256(repr(asked).encode()).hexdigest()
    # With the items in the seed, only someone who has the answers can repeat the draw.
    rng = random.SystemRandom() if seed is None else random.Random(f"{seed} {content}")
    inspection = inspect_items(opened.items)
    # An author's habits in placing the right choice would give away a private key.
    if not open or _is_nearly_one_position(inspection.positions):
        in_order = sorted(opened.items, key=lambda item: item.id)
        shuffled = {item.id: with_shuffled_choices(item, rng) for item in in_order}
        if open and in_order != list(shuffled.values()):
            warnings.append("the right choice was nearly always in one place, so the choices are shuffled.")
        warnings += _fixed_choice_warnings(opened.items)
        opened, inspection = (
            replace(opened, items=list(shuffled.values())),
            replace(inspection, positions=None),
        )
    warnings += inspection.warnings(opened.places)

    sizes = part_sizes(len(opened.items), public, controls, reserves)
    drawn = (
        _earlier_draw(target, request)
        if is_resumed
        else _draw(opened, sizes, marks if open else 0, judge, rng)
    )
    unseen, rounds, planted = drawn[CONTROLS].items, drawn[1:], len(drawn[1].marks)
    warnings += _judge_warnings(opened.items, judge)
    if judge and open and planted < USUAL_MARKS // 2:
        warnings.append(f"{planted} marks can flag little. {USUAL_MARKS} is usual; see --marks.")
    if not open and subjects_tell(rounds[0].items):
        warnings.append("the subjects would give away many answers, so they are not published.")
    if not unseen:
        warnings.append("with no controls, an audit cannot say by how much a score is inflated.")
    if seed is not None:
        warnings.append(
            "anyone with the benchmark who guesses --seed can work out the ids, the marks and the halves."
        )
    result = CreateResult(
        folder=full_path(target.root),
        name=task_name,
        open=open,
        written=False,
        parts=_parts(rounds, len(unseen)),
        budget=budget,
        upload=full_path(target.public),
        back_up=full_path(target.private),
        audit=_audit_command(
            HoldoutFolder(target.root.absolute()), is_open=open, controls=bool(unseen), marks=bool(planted)
        ),
        warnings=warnings,
    )
    if before_writing:
        before_writing(result)
    if dry_run:
        return result
    if not is_resumed:
        target.create(Terms(task_name, open, budget, judge, new_canary()), drawn, request)
    with target.opened() as store:
        store.note_reported(1)
    return replace(result, written=True)
