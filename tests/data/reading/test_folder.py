import json

import pytest

from leaklab.data.reading import ReadOptions, read_benchmark
from leaklab.files.errors import UserError


@pytest.fixture
def folder(tmp_path):
    def fill(*names, **contents):
        for name in [*names, *contents]:
            path = tmp_path / "quiz-v2" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(contents.get(name, f"question,A,B,answer\n{name},yes,no,B\n"))
        return tmp_path / "quiz-v2"

    return fill


def found(path, **options):
    return [(item.question, item.subject) for item in read_benchmark(path, ReadOptions(**options)).items]


def test_subjects_come_from_names_and_other_files_are_ignored(folder):
    strangers = [
        "README.md",
        "LICENSE",
        ".old.csv",
        ".git/x.csv",
        "__MACOSX/x.csv",
        "~$a.xlsx",
        "dataset_info.json",
    ]
    path = folder("quiz_optics.csv", "license_law.csv", "more/heat.csv", *strangers)
    assert [subject for _, subject in found(path)] == ["license_law", "more/heat", "optics"]


def test_a_subject_column_beats_the_file_name(folder):
    assert found(folder(**{"a.csv": "question,answer,subject\nWhy?,So.,logic\n"})) == [("Why?", "logic")]


@pytest.mark.parametrize(
    ("wanted", "other"),
    [
        ("heat_val.csv", "heat_test.csv"),
        ("data/val/heat_val.csv", "data/dev/heat_dev.csv"),
        ("heat/validation-00000-of-00001.csv", "heat/train-00000-of-00001.csv"),
    ],
)
def test_splits_are_never_merged_unasked(folder, wanted, other):
    path = folder(wanted, other)
    with pytest.raises(UserError, match=r"several splits.*--split"):
        read_benchmark(path)
    with pytest.raises(UserError, match='no split "final"'):
        found(path, split="final")
    assert found(path, split="validation") == [(wanted, "heat")]


def test_a_name_that_only_looks_like_a_split_is_asked_about(folder):
    path = folder("driving_test.csv", "heat.csv")
    with pytest.raises(UserError, match=r"files that name no split: heat\.csv"):
        read_benchmark(path)
    assert len(found(path, split="*")) == 2


def test_a_config_is_a_subfolder(folder):
    assert found(folder("heat/test.csv", "optics/test.csv"), config="heat") == [("heat/test.csv", None)]


def test_one_file_shows_the_base_for_all(folder):
    rows = {
        f"{n}.jsonl": json.dumps({"question": "Why?", "choices": ["p", "q"], "answer": n}) for n in (1, 2)
    }
    assert [item.answer for item in read_benchmark(folder(**rows)).items] == [0, 1]


@pytest.mark.parametrize(
    ("content", "lacked"),
    [("question,answer\nWhy?,So.\n", "choices"), ("question,A,B\nWhy?,p,q\n", "answers")],
)
def test_files_of_different_kinds_are_refused(folder, content, lacked):
    with pytest.raises(UserError, match=rf"a\.csv has {lacked} but .*b\.csv has none"):
        read_benchmark(folder("a.csv", **{"b.csv": content}))


def test_a_folder_without_data_says_so(folder):
    with pytest.raises(UserError, match="holds no benchmark files"):
        read_benchmark(folder("README.md"))
