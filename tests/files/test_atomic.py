import pytest

from leaklab.files.atomic import atomic_file, atomic_folder, write_text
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


def test_a_newer_format_is_refused_by_name(tmp_path):
    write_record(tmp_path / "table.json", {"rows": []})
    assert read_record(tmp_path / "table.json") == {"format_version": 1, "rows": []}
    (tmp_path / "table.json").write_text('{"format_version": 99}')
    with pytest.raises(UserError, match=r"table\.json has format_version 99"):
        read_record(tmp_path / "table.json")
