"""Retire a guarded holdout's published part for a reserve."""

from collections.abc import Iterator
from dataclasses import dataclass

from leaklab.files.display import Block, Result
from leaklab.files.errors import UserError
from leaklab.files.paths import full_path, shown_path
from leaklab.holdout.folder import HoldoutFolder
from leaklab.holdout.standings import BoardResult, board_of
from leaklab.holdout.store import Store


@dataclass(frozen=True)
class RotateResult(Result):
    """`retired` is the folder with the old round's files, and `final` is that round's final ranking."""

    round: int
    items: int
    reserves: int
    upload: str
    retired: str
    final: BoardResult

    @property
    def warnings(self) -> list[str]:
        return self.final.warnings

    def blocks(self) -> Iterator[Block]:
        yield from self.final.blocks()
        yield ""
        yield f"Round {self.round} has {self.items:,} new items. Reserves left: {self.reserves}."
        upload, retired = shown_path(self.upload), shown_path(self.retired)
        yield f"Upload {upload} again. The old files, with your edits, are in {retired}."


def _is_unfinished(store: Store) -> bool:
    """Another command may have written the new round's files, but no `rotate` has told the keeper of them."""
    return store.live > max(store.reported, 1) and not store.leader(store.live)


def rotate(target: HoldoutFolder, *, force: bool) -> RotateResult:
    with target.opened() as store:
        with store.transaction():
            if not _is_unfinished(store):
                if store.live == store.last_round:
                    raise UserError(
                        f"{target.root} has no reserve left. End the round with `board --exact`, and create "
                        "a holdout from new items."
                    )
                if not (force or store.leader(store.live)):
                    raise UserError(
                        f"round {store.live} of {target.root} has no submissions, so the reserve is kept. "
                        "Pass --force to retire the round all the same."
                    )
                store.advance()
            live = store.live
        target.settle(store)
        items, reserves = store.size(live), store.last_round - live
        final = board_of(target, live - 1)
        store.note_reported(live)
    return RotateResult(
        live, items, reserves, full_path(target.public), full_path(target.retired(live - 1)), final
    )
