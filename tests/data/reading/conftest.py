import json

import pytest

from leaklab.data.reading import ReadOptions, read_benchmark


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Writes text, bytes or a list of JSON lines to a file in the working folder, and reads it."""
    monkeypatch.chdir(tmp_path)

    def write_and_read(content, name="physics.csv", **options):
        if isinstance(content, list):
            content, name = "".join(json.dumps(row) + "\n" for row in content), "physics.jsonl"
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_benchmark(name, ReadOptions(**options))

    return write_and_read


@pytest.fixture(scope="session")
def read_rows(tmp_path_factory):
    """Writes rows as JSON Lines and reads them. Its scope lets property tests use it."""
    path = tmp_path_factory.mktemp("rows") / "rows.jsonl"

    def write_and_read(rows, **options):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return read_benchmark(path, ReadOptions(**options))

    return write_and_read
