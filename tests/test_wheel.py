import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]


@pytest.mark.slow
def test_init_works_from_a_built_wheel(command, tmp_path):
    command(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    (tmp_path / "site/leaklab/_template/conf/from_the_wheel").touch()
    installed = {"PYTHONPATH": str(tmp_path / "site")}
    command(sys.executable, "-m", "leaklab", "init", "study", cwd=tmp_path, **installed)
    assert (tmp_path / "study/conf/from_the_wheel").exists()
    assert "student_clean_teacher" in (tmp_path / "study/params.yaml").read_text()
    assert (tmp_path / "study/dvc.yaml").read_text() == (CHECKOUT / "dvc.yaml").read_text()

    def files(package):
        paths = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
        return {path for path in paths if not {"__pycache__", "_template"} & set(path.parts)}

    assert files(tmp_path / "site/leaklab") == files(CHECKOUT / "src/leaklab")
    done = command("leaklab", "repro", "--profile=smoke", "--dry-run", cwd=tmp_path / "study", **installed)
    assert "report@tables" in done.stdout
