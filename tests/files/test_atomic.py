import os
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from leaklab.files.atomic import atomic_file, atomic_folder, remove_leftovers_below, write_text
from leaklab.files.errors import UserError
from leaklab.files.records import read_record, write_record


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write_text(tmp_path / "result", "old")
    with pytest.raises(RuntimeError), atomic_file(tmp_path / "result") as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result", "old")]


def test_a_folder_appears_only_when_it_is_finished(tmp_path):
    target = tmp_path / "outputs" / "run"
    with atomic_folder(target, tmp_path / "scratch") as folder:
        (folder / "first").touch()
        assert not target.exists()
    with pytest.raises(RuntimeError), atomic_folder(target, tmp_path / "scratch") as folder:
        (folder / "failed").touch()
        raise RuntimeError
    assert [path.name for path in target.iterdir()] == ["first"]
    with atomic_folder(target, tmp_path / "scratch") as folder:
        (folder / "second").touch()
    assert sorted(path.name for path in (tmp_path / "outputs").rglob("*")) == ["run", "second"]


def test_an_unwritable_target_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="is a folder"):
        write_text(tmp_path, "")
    with pytest.raises(UserError, match="file is not a folder"):
        write_text(tmp_path / "file" / "below" / "out.jsonl", "")


def test_what_is_no_ordinary_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UserError, match="not an ordinary file"):
        write_text(tmp_path / "pipe", "")
    with pytest.raises(UserError, match="too long"):
        write_text(tmp_path / ("x" * 300), "")


def test_a_link_stays_and_what_it_points_to_is_replaced(tmp_path):
    (tmp_path / "far").mkdir()
    for name in ("file", "folder"):
        (tmp_path / name).symlink_to(Path("far", name))
    for text in ("first", "second"):
        write_text(tmp_path / "file", text)
        with atomic_folder(tmp_path / "folder", tmp_path) as folder:
            (folder / text).touch()
    assert (tmp_path / "file").is_symlink() and (tmp_path / "folder").is_symlink()
    assert (tmp_path / "far/file").read_text() == "second"
    assert [path.name for path in (tmp_path / "far/folder").iterdir()] == ["second"]


@pytest.mark.parametrize(
    ("old", "chosen", "new"), [(0o600, None, 0o600), (0o664, None, 0o664), (0o644, 0o600, 0o600)]
)
def test_a_replaced_file_keeps_its_mode_unless_its_writer_makes_it_private(tmp_path, old, chosen, new):
    (path := tmp_path / "key").touch()
    path.chmod(old)
    with atomic_file(path) as scratch:
        scratch.write_text("secret")
        assert old != 0o600 or stat.S_IMODE(scratch.stat().st_mode) == 0o600
        if chosen:
            scratch.chmod(chosen)
    assert stat.S_IMODE(path.stat().st_mode) == new


def test_an_interrupt_between_the_renames_keeps_the_old_folder(tmp_path, monkeypatch):
    (target := tmp_path / "run").mkdir()
    (target / "old").touch()
    rename = Path.rename

    def interrupted(source, destination):
        rename(source, destination)
        if source == target:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt), atomic_folder(target, tmp_path):
        pass
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "run"]


def test_leftovers_go_and_live_scratch_files_and_users_files_stay(tmp_path):
    left = tmp_path / "a/b/.0123456789ab.partial"
    (left / "inner").mkdir(parents=True)
    for name in (f"{left.name}.lock", f"{left.name}-journal", ".notes.partial", "video.partial"):
        left.with_name(name).touch()
    with atomic_file(tmp_path / "live") as scratch:
        scratch.write_text("whole")
        remove_leftovers_below(tmp_path)
    assert sorted(path.name for path in left.parent.iterdir()) == [".notes.partial", "video.partial"]
    assert (tmp_path / "live").read_text() == "whole"


@pytest.mark.slow
def test_writers_in_one_folder_do_not_take_each_others_files_for_leftovers(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: write_text(tmp_path / str(number % 9), str(number % 9)), range(300)))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {str(n): str(n) for n in range(9)}


def save_weights(path):
    import torch
    from safetensors.torch import save_file

    save_file({"w": torch.ones(10**6)}, path)


def save_checkpoint(path):
    import torch

    from leaklab.training.fitting import _AtomicCheckpoints

    _AtomicCheckpoints().save_checkpoint({"w": torch.ones(10**6)}, path.with_name("out"))


@pytest.mark.parametrize(
    "write", [lambda path: path.write_bytes(bytes(10**7)), save_weights, save_checkpoint]
)
def test_no_room_is_one_line_whichever_library_meets_it(tmp_path, write):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * 10**6, limits[1]))
    try:
        with (
            pytest.raises(UserError, match="out: File too large"),
            atomic_file(tmp_path / "out") as to,
        ):
            write(to)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(tmp_path.iterdir())


def test_a_full_database_is_one_line(tmp_path):
    with (
        pytest.raises(UserError, match="out: database or disk is full"),
        atomic_file(tmp_path / "out") as scratch,
        closing(sqlite3.connect(scratch)) as database,
    ):
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE t (x);")


def test_a_newer_format_is_refused_by_name(tmp_path):
    write_record(tmp_path / "table.json", {"rows": []})
    assert read_record(tmp_path / "table.json") == {"format_version": 1, "rows": []}
    (tmp_path / "table.json").write_text('{"format_version": 99}')
    with pytest.raises(UserError, match=r"table\.json has format_version 99"):
        read_record(tmp_path / "table.json")
