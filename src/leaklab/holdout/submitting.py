"""Score a submission to a guarded holdout."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from leaklab.data.items import normalised
from leaklab.files.display import Block, Result, percent
from leaklab.files.errors import UserError
from leaklab.files.paths import user_path
from leaklab.holdout.folder import HoldoutFolder
from leaklab.holdout.rounds import Round, halves_of, scored
from leaklab.holdout.store import CONTROLS, Entry, Store
from leaklab.holdout.submissions import as_judged, read_submission

LONGEST_STATEMENT = 1_000_000


@dataclass(frozen=True)
class SubmitResult(Result):
    """All of it may be passed to the entrant.

    `team_score` is this submission's score on the shown half. `score` is the one on top of the board, which
    is the `leader`'s.
    """

    score: float
    submissions_left: int
    took_lead: bool
    team: str
    team_score: float
    leader: str
    round: int
    shown_items: int
    warnings: list[str]

    def blocks(self) -> Iterator[Block]:
        lead = (
            "That takes the lead." if self.took_lead else f"{self.leader} leads with {percent(self.score)}%."
        )
        yield (
            f"{self.team} scores {percent(self.team_score)}% on the {self.shown_items:,} items of the "
            f"shown half. {lead}"
        )
        yield f"Submissions left for {self.team} in round {self.round}: {self.submissions_left:,}."


LONGEST_NAME = 200


def team_key(name: str) -> str:
    if any(unicodedata.category(sign) == "Cs" for sign in name):
        raise UserError("--team is not valid text. Type the name in UTF-8.")
    if len(name) > LONGEST_NAME:
        raise UserError(f"--team has {len(name):,} characters; the limit is {LONGEST_NAME}.")
    visible = "".join(
        sign for sign in name if sign.isspace() or unicodedata.category(sign) not in ("Cc", "Cf")
    )
    if not (key := normalised(visible)):
        raise UserError("--team is empty. Give the team a name.")
    return key


def _statement(flag: str, text: str | None) -> str | None:
    if text is not None and len(text) > LONGEST_STATEMENT:
        raise UserError(f"{flag} has {len(text):,} characters; the limit is {LONGEST_STATEMENT:,}.")
    return text.encode(errors="replace").decode().strip() or None if text else None


def _earlier(store: Store, number: int, key: str) -> list[Entry]:
    if len(earlier := store.entries_of(number, key)) >= store.terms.budget:
        raise UserError(
            f"{earlier[0].team} has spent its budget of {store.terms.budget:,} submissions in round {number}."
        )
    return earlier


def _marks_p(live: Round, said: list[int | str]) -> float | None:
    if not live.marks:
        return None
    from leaklab.stats.comparing import p_at_least

    by_id = {item.id: answer for item, answer in zip(live.items, said, strict=True)}
    hits = sum(bool(mark.is_hit(by_id)) for mark in live.marks)
    return p_at_least(hits, [1 / mark.options for mark in live.marks])


def _on_controls(store: Store, target: HoldoutFolder, path: str | Path, judge: str) -> int:
    if not (items := store.round(CONTROLS).items):
        raise UserError("--control needs controls, and this holdout has none.")
    return int(as_judged(read_submission(user_path(path), items, target.controls), items, judge)[1].sum())


def submit(
    target: HoldoutFolder,
    predictions: str | Path,
    team: str,
    protocol: str | None,
    deduplication: str | None,
    control: str | Path | None,
) -> SubmitResult:
    key = team_key(team)
    stated = _statement("--protocol", protocol), _statement("--deduplication", deduplication)
    with target.opened() as store:
        terms, live = store.terms, store.round(store.live)
        if terms.judge is None:
            raise UserError("this holdout's answers span several lines, and the board cannot mark those.")
        _earlier(store, live.number, key)
        submission = read_submission(user_path(predictions), live.items, target.questions)
        said, correct = as_judged(submission, live.items, terms.judge)
        correct, halves = correct[scored(live.roles)], halves_of(live.roles, live.groups)
        shown = halves.shown_score(correct)
        on_controls = None if control is None else _on_controls(store, target, control, terms.judge)
        marks_p = _marks_p(live, said)
        with store.transaction():
            if store.live != live.number:
                raise UserError(
                    f"round {live.number} has just been retired. Answer the new {target.questions}."
                )
            earlier, leader = _earlier(store, live.number, key), store.leader(live.number)
            entry = Entry(
                None,
                live.number,
                earlier[0].team if earlier else team.strip(),
                key,
                datetime.now(UTC).isoformat(timespec="seconds"),
                *stated,
                shown=shown,
                correct=int(correct.sum()),
                control_correct=on_controls,
                marks_p=marks_p,
                took_lead=leader is None or shown > leader.shown,
            )
            store.add(entry, correct, submission.predicted)
            top = store.leader(live.number) or entry
    warnings = list(submission.warnings)
    if terms.is_open:
        warnings.append("this holdout's answers are public, so a score on it rests on trust.")
    return SubmitResult(
        score=top.shown,
        submissions_left=terms.budget - len(earlier) - 1,
        took_lead=entry.took_lead,
        team=entry.team,
        team_score=shown,
        leader=top.team,
        round=live.number,
        shown_items=int((~halves.final).sum()),
        warnings=warnings,
    )
