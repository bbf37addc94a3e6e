"""Data from `datasets`, with a stand-in for the Hub."""

import datasets
import pytest
from datasets.exceptions import DatasetNotFoundError

from leaklab.data.reading import ReadOptions, read_benchmark
from leaklab.files.errors import UserError


def splits(*names):
    def dataset(name):
        rows = datasets.Dataset.from_list([{"question": name, "choices": ["p", "q", "r"], "answer": 1}])
        return rows.cast_column("answer", datasets.ClassLabel(names=["A", "B", "C"]))

    return datasets.DatasetDict({name: dataset(name) for name in names})


@pytest.fixture
def hub(monkeypatch):
    configs = {}

    def load_dataset(path, name=None, *, revision=None):
        if name is None and len(configs) > 1:
            raise ValueError("Config name is missing.\nPlease pick one among the available configs")
        if name is not None and name not in configs:
            raise ValueError(f"BuilderConfig '{name}' not found. Available: {list(configs)}")
        if isinstance(found := configs[name or "default"], Exception):
            raise found
        return found

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    monkeypatch.setattr(datasets, "get_dataset_config_names", lambda path, revision=None: list(configs))
    return configs


def found(source="lab/aggregated-2.0", **options):
    return [
        (item.question, item.answer, item.subject)
        for item in read_benchmark(source, ReadOptions(**options)).items
    ]


def test_the_split_is_test_or_the_only_one_or_asked_for(hub):
    hub["default"] = splits("train", "test")
    assert found() == [("test", 1, None)]
    hub["default"] = splits("train")
    assert found() == [("train", 1, None)]
    hub["default"] = splits("train", "validation")
    assert found(split="validation") == [("validation", 1, None)]
    with pytest.raises(UserError, match="several splits: train, validation"):
        found()


def test_a_set_with_a_config_for_each_subject_can_be_read_whole(hub):
    hub.update(heat=splits("test"), optics=splits("test"))
    assert found(config="all") == found(config="*") == [("test", 1, "heat"), ("test", 1, "optics")]
    for config in (None, "haet"):
        with pytest.raises(UserError, match="--config all, or one of: heat, optics"):
            found(config=config)
    hub["all"] = splits("test")
    assert (len(found(config="all")), len(found(config="*"))) == (1, 2)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ConnectionError("Couldn't reach 'lab/aggregated-2.0' on the Hub"), "cannot be reached"),
        (DatasetNotFoundError("Dataset 'x' is a gated dataset on the Hub."), "is gated.*HF_TOKEN"),
        (DatasetNotFoundError("Dataset 'x' doesn't exist on the Hub"), "nor a data set on the Hub"),
        (DatasetNotFoundError("Revision 'v9' doesn't exist for dataset 'x'"), "--data-revision"),
        (RuntimeError("Dataset scripts are no longer supported, but found x.py"), "no remote code"),
        (OSError("No space left\non device"), "from the Hub: No space left.$"),
    ],
)
def test_each_failure_gets_one_line(hub, error, message):
    hub["default"] = error
    with pytest.raises(UserError, match=message):
        found()


@pytest.mark.parametrize(
    "source", ["data/quiz.csv", "lab/quiz.cvs", "here/quiz", "./a/quiz", "quiz", "q" * 300]
)
def test_a_mistyped_path_does_not_go_to_the_hub(hub, tmp_path, monkeypatch, source):
    hub["default"] = splits("test")
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UserError, match="no such file or folder"):
        found(source)


def test_a_folder_that_datasets_saved(tmp_path):
    splits("test", "hard").save_to_disk(tmp_path)
    assert found(tmp_path, split="hard") == found(tmp_path / "hard") == [("hard", 1, None)]
    with pytest.raises(UserError, match="several splits: hard, test"):
        found(tmp_path)
