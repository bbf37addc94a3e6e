import os
import shutil
import subprocess
import sysconfig

import pytest
from hypothesis import settings

from leaklab.data.generated import generate_items

# Workers share the cores, and the test models are too small to gain from threads.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
os.environ["DVC_NO_ANALYTICS"] = "1"
os.environ["WANDB_ERROR_REPORTING"] = "false"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def items():
    """24 items with 3, 4 and 5 choices."""
    return generate_items("tests", 24)


@pytest.fixture(scope="session")
def new_scorer():
    from leaklab.models.loading import load_for_training
    from leaklab.models.spec import ModelSpec

    def build(model="bert", *, dropout=0.0, seed=0, **spec):
        return load_for_training(ModelSpec(f"builtin:{model}", **spec), 5, dropout, seed).scorer

    return build


@pytest.fixture(scope="session")
def command():
    """Runs a program as a user would, in its own process, and checks its exit status."""

    def run(*words, cwd=None, status=0, **variables):
        environment = {**os.environ, **variables}
        done = subprocess.run(list(map(str, words)), cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr[-3000:]
        return done

    return run


@pytest.fixture(scope="session")
def blank_project(tmp_path_factory):
    from leaklab import api

    return api.init(tmp_path_factory.mktemp("blank") / "study", profile="smoke")


@pytest.fixture
def project(blank_project, tmp_path):
    """A `leaklab init` folder on the smoke profile, in which nothing has run."""
    return shutil.copytree(blank_project, tmp_path / "study")


@pytest.fixture(scope="session")
def edit():
    def replace_in(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    return replace_in


@pytest.fixture
def refusal(capsys):
    """Runs the command line in this process, and returns the one line with which it refuses."""
    from leaklab.cli.main import main

    def run(*words):
        capsys.readouterr()
        assert main(list(map(str, words))) == 2
        printed = capsys.readouterr()
        assert printed.out == ""
        (line,) = printed.err.splitlines()
        return line

    return run
