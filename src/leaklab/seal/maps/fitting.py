"""Fitting a map by its name, and keeping it in a file."""

import json
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save

from leaklab.files.atomic import atomic_file
from leaklab.seal.maps.inputs import InputMap
from leaklab.seal.maps.pairing import CacheMap, Pairing
from leaklab.seal.maps.tokens import TokenMap
from leaklab.seal.reader import Reader, unmapped
from leaklab.seal.regression import Affine
from leaklab.seal.sealed import Known
from leaklab.seal.template import Template


def fit_map(name: str, pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    """`name` is one of `MAPS`, and `public` yields public items that were sealed by the pairing's recipe."""
    return [] if name == "none" else list(import_module(f"leaklab.seal.maps.{name}").fit(pairing, public))


def reader_of(name: str, parts: Sequence[Affine], target: Template) -> Reader:
    if name == "tokens":
        return Reader(target, TokenMap(parts, target.decoder))
    return Reader(
        target, unmapped if name == "none" else InputMap(parts) if name == "inputs" else CacheMap(parts)
    )


def save_map(path: Path, parts: Sequence[Affine]) -> None:
    tensors = {
        f"{at}.{key}": getattr(part, key).contiguous()
        for at, part in enumerate(parts)
        for key in ("weight", "bias")
    }
    described = [[part.layers.start, part.layers.stop, part.explained] for part in parts]
    with atomic_file(path) as scratch:
        scratch.write_bytes(save(tensors, {"parts": json.dumps(described)}))


def load_map(path: Path) -> list[Affine]:
    with safe_open(path, "pt") as saved:
        return [
            Affine(
                range(start, stop),
                saved.get_tensor(f"{at}.weight"),
                saved.get_tensor(f"{at}.bias"),
                explained,
            )
            for at, (start, stop, explained) in enumerate(json.loads(saved.metadata()["parts"]))
        ]
