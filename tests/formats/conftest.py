import json
import math
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file


def fill_weights(folder):
    """No weights are committed, only their names and shapes. These values are exact on every machine."""
    for listing in folder.rglob("*.shapes.json"):
        tensors = {}
        for name, shape in json.loads(listing.read_text()).items():
            places = torch.arange(math.prod(shape)) + sum(name.encode())
            tensors[name] = ((places * places % 1021 - 510) / 1024).reshape(shape)
        save_file(tensors, str(listing).replace(".shapes.json", ".safetensors"), {"format": "pt"})


@pytest.fixture
def v1(tmp_path, monkeypatch):
    """A copy of the files that the first release wrote, as the working folder."""
    folder = shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1")
    fill_weights(folder)
    monkeypatch.chdir(folder)
    return folder
