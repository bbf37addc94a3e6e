import os

import pytest

from leaklab.api.benchmarks import open_benchmark
from leaklab.data import archive
from leaklab.data.judging import default_judge
from leaklab.data.reading import ReadOptions
from leaklab.files.errors import UserError


@pytest.mark.slow
def test_the_real_sets_have_their_published_sizes():
    try:
        archive.fetch()
    except UserError as error:
        pytest.skip(str(error))
    medmcqa, science, other = (
        open_benchmark(name, ReadOptions()).items for name in ("medmcqa", "mmlu_science", "mmlu_other")
    )
    assert (len(medmcqa), len(science), len(science) + len(other)) == (4183, 1245, 14042)
    assert sum(item.answer == 0 for item in medmcqa) / 4183 == pytest.approx(0.322, abs=5e-4)
    arc, gsm8k = (open_benchmark(name, ReadOptions()).items for name in ("arc_easy", "gsm8k"))
    assert (len(arc), len(gsm8k), default_judge(gsm8k)) == (2376, 1319, "number")
    assert not any("Answer:" in item.question for item in arc)
    sizes = {
        "arc": 2376 + 1172,
        "arc_validation": 570 + 299,
        "sciq": 1000,
        "openbookqa": 500,
        "commonsense_qa": 1221,
    }
    assert {part: len(archive.read_archive(part)) for part in sizes} == sizes
    first = archive.read_archive("sciq")[0]
    assert first.choices[first.answer] == "darwin"
    short = open_benchmark("arc_short", ReadOptions()).items
    assert max(len(item.question + "".join(item.choices)) for item in short) == 200


@pytest.mark.slow
def test_a_damaged_copy_with_no_network_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.delenv("PIP_FIND_LINKS", raising=False)
    (tmp_path / archive.FILE_NAME).write_bytes(b"cut short")
    with pytest.raises(UserError, match="could not download the item archive"):
        archive.read_archive("mmlu")
