"""A holdout's ranking, and the signs that its published items are wearing out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from leaklab.files.display import Block, Result, TableText, percent, spoken, with_interval
from leaklab.files.errors import UserError
from leaklab.holdout import signs
from leaklab.holdout.folder import HoldoutFolder
from leaklab.holdout.halves import Halves, tied_for_first
from leaklab.holdout.signs import Sign
from leaklab.holdout.store import CONTROLS, Entry, Store
from leaklab.stats.intervals import wilson

_STATES = {True: "RAISED", False: "no", None: "too early"}
_LONGEST_CELL = 40


@dataclass(frozen=True)
class Standing:
    """Of a team's last entry. Equal scores share a rank. `tied_for_first` is None until the final ranking."""

    rank: int
    team: str
    score: float
    interval: tuple[float, float]
    submissions: int
    submissions_left: int
    time: str
    protocol: str | None
    deduplication: str | None
    tied_for_first: bool | None


def last_entries(entries: Sequence[Entry]) -> list[Entry]:
    """Each team's, the earliest first."""
    return sorted({entry.team_key: entry for entry in entries}.values(), key=lambda entry: entry.number or 0)


def standings(
    entries: Sequence[Entry], scores: Sequence[float], tied: Sequence[bool | None], items: int, budget: int
) -> list[Standing]:
    """`scores` and `tied` are those of the `last_entries`."""
    used, ranks = Counter(entry.team_key for entry in entries), dict[float, int]()
    ranked = sorted(zip(last_entries(entries), scores, tied, strict=True), key=lambda row: -row[1])
    return [
        Standing(
            ranks.setdefault(score, at),
            entry.team,
            score,
            wilson(round(score * items), items),
            used[entry.team_key],
            budget - used[entry.team_key],
            entry.time,
            entry.protocol,
            entry.deduplication,
            is_tied,
        )
        for at, (entry, score, is_tied) in enumerate(ranked, 1)
    ]


@dataclass(frozen=True)
class BoardResult(Result):
    """Scores are of each team's last entry, on so many `items`: the shown half, or if `exact` the final one.

    Only an exact board has the signs' figures, and `winning_score`: the top score less the luck of being the
    best of so many teams. `steps` counts the entries that took the lead.
    """

    name: str
    round: int
    retired: bool
    exact: bool
    items: int
    submissions: int
    steps: int
    reserves: int
    teams: list[Standing]
    winning_score: float | None
    signs: list[Sign]
    warnings: list[str]

    def blocks(self) -> Iterator[Block]:
        title = f"{self.name}, round {self.round}{' (retired)' * self.retired}"
        if not self.teams:
            yield f"{title}: no submissions."
            return
        rows = [
            [
                str(team.rank),
                team.team,
                with_interval(team.score, team.interval),
                f"{team.submissions:,}",
                _gist(team.protocol),
                _gist(team.deduplication),
            ]
            for team in self.teams
        ]
        yield TableText(
            title, ["Rank", "Team", "Score in % [95%]", "Submissions", "Protocol", "De-duplication"], rows
        )
        yield (
            f"The final ranking: each team's last submission, on {self.items:,} items."
            if self.exact
            else f"Each team's last submission, on the {self.items:,} items of the shown half. The final "
            "ranking is on the other half."
        )
        if (
            self.winning_score is not None
            and (tied := sum(bool(team.tied_for_first) for team in self.teams)) > 1
        ):
            yield (
                f"First place is too close to call among {tied:,} teams. Without the luck of "
                f"being the best of {len(self.teams):,}, the winning score is {percent(self.winning_score)}%."
            )
        yield ""
        yield TableText(
            "Warning signs",
            ["Sign", "Raised", ""],
            [[sign.name, _STATES[sign.raised], _about(sign)] for sign in self.signs],
        )
        if any(sign.raised for sign in self.signs) and not self.retired:
            yield f"Consider `leaklab holdout rotate`. Reserves left: {self.reserves}."


def _gist(statement: str | None) -> str:
    text = " ".join((statement or "not stated").split())
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 3]}..."


def _about(sign: Sign) -> str:
    figures = [
        f"{spoken(key)} {f'{value:.2g}' if key.endswith('p_value') else percent(value)}"
        for key, value in (sign.figures or {}).items()
    ]
    return f"{sign.about} ({', '.join(figures)})" if figures else sign.about


def _signs(store: Store, number: int, entries: list[Entry], correct: list[np.ndarray]) -> list[Sign]:
    halves = store.halves(number)
    found = [signs.transfer(correct, halves), signs.spread(correct, halves)]
    if controls := store.groups(CONTROLS):
        scores = [
            (entry.team, entry.correct / len(halves.final), entry.control_correct / len(controls))
            for entry in entries
            if entry.control_correct is not None
        ]
        found.append(signs.controls(scores, halves, controls))
    if store.marks(number):
        found.append(signs.marks([(each.team, each.marks_p) for each in entries if each.marks_p is not None]))
    return found


def _final_warnings(*, retired: bool, later_entries: int) -> list[str]:
    warnings = [] if retired else ["this is the final ranking. Show it to nobody until the round is over."]
    if later_entries:
        warnings.append(
            f"{later_entries:,} of the submissions came after `board --exact` was first run. If their teams "
            "learnt anything from it, their final scores may be too high."
        )
    return warnings


def board_of(holdout: HoldoutFolder, round: int | None, *, exact: bool = False) -> BoardResult:
    with holdout.opened(only_reading=True) as store, store.transaction(writing=exact):
        terms, live = store.terms, store.live
        number = live if round is None else round
        if not 1 <= number <= live:
            raise UserError(f"there is no round {number}. The latest is round {live}.")
        if exact and number == live:
            store.note_look()
        entries, halves, first_look = store.entries(number), store.halves(number), store.first_look(number)
        correct = {entry.number: store.correct(entry, len(halves.final)) for entry in entries}
        found, reserves = _signs(store, number, entries, list(correct.values())), store.last_round - live
        if store.is_ranked_on_all(number):
            halves = Halves(np.ones_like(halves.final), halves.groups)
    retired, last = number < live, last_entries(entries)
    is_exact = exact or retired
    items = int((halves.final == is_exact).sum())
    if is_exact and last:
        totals = halves.final_totals([correct[entry.number] for entry in last])
        scores = [int(right) / items for right in totals.sum(1)]
        teams = standings(entries, scores, tied_for_first(totals), items, terms.budget)
        winning_score = halves.winning_score(totals)
    else:
        teams = standings(entries, [entry.shown for entry in last], [None] * len(last), items, terms.budget)
        winning_score = None
    later_entries = 0 if first_look is None else len(entries) - first_look
    return BoardResult(
        name=terms.name,
        round=number,
        retired=retired,
        exact=is_exact,
        items=items,
        submissions=len(entries),
        steps=sum(entry.took_lead for entry in entries),
        reserves=reserves,
        teams=teams,
        winning_score=winning_score,
        signs=[sign if is_exact else replace(sign, figures=None) for sign in found],
        warnings=_final_warnings(retired=retired, later_entries=later_entries) if is_exact else [],
    )
