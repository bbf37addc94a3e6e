import pytest

from leaklab.pipeline import memo
from leaklab.pipeline.builder import JobBuilder
from leaklab.pipeline.project import Params
from leaklab.pipeline.schema import Run


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path / "cache"))


def recalled(value):
    return memo.Memo().recall("key", lambda: value, lambda: True)


def test_a_value_is_kept_until_it_is_damaged_or_the_code_changes(tmp_path, monkeypatch):
    assert [recalled(1), recalled(2)] == [1, 1]
    (kept,) = tmp_path.glob("cache/plans/*")
    kept.write_bytes(b"half")
    assert [recalled(3), recalled(4)] == [3, 3]
    monkeypatch.setattr(memo, "_IMPORTED_CODE", "as it was before an upgrade")
    assert [recalled(5), recalled(6)] == [5, 6]


def test_a_file_saved_while_planning_is_not_kept_under_the_old_one(project, edit):
    path, builder = project / "conf/stage/layering.yaml", JobBuilder(project, Params("smoke"))
    assert builder.settings(Run()).temperature == 2
    edit(path, "temperature: 2", "temperature: 9")
    assert builder.settings(Run(["alpha=0.5"])).temperature == 9
    edit(path, "temperature: 9", "temperature: 2")
    assert JobBuilder(project, Params("smoke")).settings(Run(["alpha=0.5"])).temperature == 2
