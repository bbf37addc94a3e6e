import json
import shutil

import pytest


@pytest.fixture(scope="session")
def first_run(blank_project, command, tmp_path_factory):
    """The smoke profile after one `leaklab repro`, with no network, and what that printed."""
    folder = shutil.copytree(blank_project, tmp_path_factory.mktemp("smoke") / "a study, é")
    done = command("leaklab", "repro", "--json", cwd=folder, HF_HUB_OFFLINE="1", PIP_NO_INDEX="1")
    return folder, json.loads(done.stdout)


@pytest.fixture
def finished(first_run, tmp_path):
    """A copy of that folder for a test to change, without its W&B runs."""
    return shutil.copytree(first_run[0], tmp_path / "finished", ignore=shutil.ignore_patterns("wandb"))


@pytest.fixture(scope="session")
def stages_run():
    def named_in(done):
        lines = done.stderr.splitlines()
        return sorted(line.rpartition(" ")[2] for line in lines if line.startswith("leaklab: running "))

    return named_in


@pytest.fixture(scope="session")
def wandb_runs(command):
    """Reads a folder's offline runs back, with W&B's own viewer."""

    def read_run(path):
        records = map(json.loads, command("wandb", "leet", "inspect", "--json", path).stdout.splitlines())
        run = json.loads(command("wandb", "leet", "summary", path).stdout) | {"made": [], "used": []}
        for record in records:
            if record["type"] == "run":
                run["group"] = record["run"]["run_group"]
            elif record["type"] == "artifact" and record["artifact"]["type"] == "model":
                artifact = record["artifact"]
                run["used" if artifact.get("use_after_commit") else "made"].append(
                    (artifact["name"], artifact["digest"])
                )
        return run

    return lambda folder: [read_run(path) for path in sorted((folder / "wandb").glob("offline-run-*"))]
