"""The worked example in CONTRIBUTING.md, in a copy of the checkout."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from leaklab import api

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.slow
def test_it_touches_its_own_folders_and_dvc_yaml_alone(tmp_path, command):
    folder = api.init(tmp_path / "checkout")
    shutil.copytree(CHECKOUT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    command("git", "add", "src", cwd=folder)
    example = (
        (CHECKOUT / "CONTRIBUTING.md").read_text(encoding="utf-8").partition("## Adding an experiment")[2]
    )
    files = dict(re.findall(r"^`(\S+/luck/\S+)`[^`]*```\w+\n(.*?)```", example, re.DOTALL | re.MULTILINE))
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")

    own = {"cwd": folder, "PYTHONPATH": str(folder / "src")}
    done = command(*shlex.split(re.search(r"```sh\n(.*?)\n```", example)[1]), **own)
    assert "The best of many guessers" in done.stdout
    changed = command(
        "git", "ls-files", "--modified", "--others", "--exclude-standard", cwd=folder
    ).stdout.split()
    assert set(changed) == {*files, "dvc.yaml", "dvc.lock"} and len(files) == 4

    outputs = folder / "outputs/quick"
    one, _, hundred = json.loads((outputs / "plots/luck.json").read_text())
    assert 0.15 < one["best"] < hundred["best"] < 0.4  # chance is 0.25, with a standard error of 0.03
    assert (outputs / "luck/luck.pdf").exists()
    assert (
        f"The best of 100 guessers scores {hundred['best']:.0%}."
        in command("leaklab", "report", **own).stdout
    )
    assert "luck" in command("leaklab", "dashboard", "team", "--dry-run", **own).stdout
