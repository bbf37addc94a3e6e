"""A holdout's folder: `public/` to upload, and `private/` to keep. Both are written from its database."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from leaklab.data.items import save_items
from leaklab.files.atomic import atomic_folder, check_writable, remove_leftovers, scratch_in, write_text
from leaklab.files.errors import UserError, first_line
from leaklab.files.records import write_jsonl, write_record
from leaklab.holdout.publishing import FOLDER, QUESTIONS, publish
from leaklab.holdout.rounds import Round, Terms
from leaklab.holdout.store import CONTROLS, FILE_NAME, Store, create_store, open_store


@dataclass(frozen=True)
class HoldoutFolder:
    root: Path

    @property
    def public(self) -> Path:
        return self.root / "public"

    @property
    def questions(self) -> Path:
        return self.public / QUESTIONS

    @property
    def private(self) -> Path:
        return self.root / "private"

    @property
    def answers(self) -> Path:
        return self.private / "answers.jsonl"

    @property
    def controls(self) -> Path:
        return self.private / "controls.jsonl"

    @property
    def key(self) -> Path:
        return self.private / "key.json"

    @property
    def ids(self) -> Path:
        return self.private / "ids.jsonl"

    @property
    def database(self) -> Path:
        return self.private / FILE_NAME

    def retired(self, number: int) -> Path:
        return self.private / "retired" / str(number)

    def is_unfinished(self) -> bool:
        """Whether it holds the draw of a `create` that was killed or failed, and has not been used since."""
        if not self.database.is_file():
            return False
        with self.opened(settle=False) as store:
            return store.reported == 0 and store.live == 1 and not store.leader(1)

    def require_free(self) -> None:
        if self.database.is_file():
            raise UserError(
                f"{self.root} is a finished holdout, and is never overwritten. Name a new folder."
            )
        for part in (self.private, self.public):
            if part.exists() or part.is_symlink():
                raise UserError(f"{part} exists, and is never overwritten. Name a new folder.")
        check_writable(self.private)

    def create(self, terms: Terms, rounds: Sequence[Round], request: str) -> None:
        """Renaming `private/` into place is what makes it a holdout, and only one of two rivals can."""
        with self._writing(), scratch_in(self.root) as scratch:
            scratch.mkdir(0o700)
            write_text(scratch / ".gitignore", "*\n")
            create_store(scratch / FILE_NAME, terms, rounds, request)
            self.require_free()
            scratch.rename(self.private)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            cause = getattr(error, "strerror", None) or first_line(error)
            raise UserError(f"cannot write {self.root}: {cause}. Mend that, and type it again.") from error

    @contextmanager
    def opened(self, *, settle: bool = True, only_reading: bool = False) -> Iterator[Store]:
        if not self.database.is_file():
            inside = self.root.name in ("public", "private")
            hint = (
                f"Name the folder that holds {self.root.name}/."
                if inside
                else "See `leaklab holdout create`."
            )
            raise UserError(f"{self.root} is not a holdout: it has no private/{FILE_NAME}. {hint}")
        published = self.public, self.public / FOLDER
        for folder in (self.root, self.private, self.retired(1).parent, *published):
            remove_leftovers(folder)
        with open_store(self.database, only_reading=only_reading) as store:
            if settle:
                self.settle(store)
            yield store

    def settle(self, store: Store) -> None:
        """Writes the live round's files, if one is lost, or a rotation or a kill left them behind."""
        if store.written == store.live and self._is_whole(store):
            return
        with self._writing(), store.transaction():
            self._write(store)

    def _is_whole(self, store: Store) -> bool:
        return (
            self.questions.exists()
            and self.answers.exists()
            and (self.ids.exists() or store.request is None)
            and (self.controls.exists() or not store.size(CONTROLS))
            and (self.key.exists() or not store.marks(store.live))
        )

    def _write(self, store: Store) -> None:
        if store.written not in (0, store.live):
            self._retire(store.written)
        live, is_repair = store.round(store.live), store.written == store.live
        save_items(self.answers, live.items)
        if live.marks:
            write_record(self.key, {"marks": [asdict(mark) for mark in live.marks]})
        else:
            self.key.unlink(missing_ok=True)
        if controls := store.round(CONTROLS).items:
            save_items(self.controls, controls)
        write_jsonl(self.ids, _id_records(store))
        publish(self.public, store.terms, live, keep_edits=is_repair)
        store.note_written()

    def _retire(self, number: int) -> None:
        """The copy keeps the author's own edits, and the key that models trained on it must be audited by."""
        if (retired := self.retired(number)).exists():
            return
        with atomic_folder(retired, retired.parent) as scratch:
            if self.public.exists():
                ignored = shutil.ignore_patterns(".git", ".cache")
                shutil.copytree(
                    self.public, scratch / "public", ignore=ignored, ignore_dangling_symlinks=True
                )
            for file in filter(Path.exists, (self.answers, self.key)):
                shutil.copy(file, scratch)


def _id_records(store: Store) -> Iterator[dict[str, object]]:
    for number in range(store.live + 1):
        part = store.round(number)
        for item, (source_id, place) in zip(part.items, part.sources, strict=True):
            yield {"id": item.id, "source_id": source_id, "source_place": place, "round": number}
