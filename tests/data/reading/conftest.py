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
