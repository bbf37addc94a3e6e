"""`params.yaml`: what `leaklab repro` remembers, the settings that DVC shows, and its list of runs."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from leaklab.files.atomic import write_text
from leaklab.files.errors import UserError
from leaklab.pipeline.project import read_yaml, to_yaml

PARAMS_FILE = "params.yaml"
Runs = dict[str, dict[str, dict[str, str]]]  # by stage and run: what that run reads

_KINDS = {
    "profile": (str, "a quoted name"),
    "benchmark": (str, "a quoted name"),
    "read": (dict, "a mapping"),
    "overrides": (list, "a list such as [alpha=0.6, loss=kl]"),
    "from_conf": (list, "a list"),
    "runs": (dict, "a mapping"),
}


@dataclass
class Params:
    """`benchmark` replaces the profile's, and `read` has the reading options for it.

    `edits` are the settings that were changed in the file itself, by hand or by `dvc exp run -S`.
    """

    profile: str = "quick"
    benchmark: str | None = None
    read: dict[str, Any] = field(default_factory=dict)
    overrides: list[str] = field(default_factory=list)
    edits: dict[str, Any] = field(default_factory=dict)
    from_conf: list[str] = field(default_factory=list)
    runs: Runs = field(default_factory=dict)

    @property
    def all_overrides(self) -> list[str]:
        shown = [*map(key_of, self.from_conf)]  # any other nested key may be a new argument of some part
        edited = [
            "+" * ("." in key and key not in shown) + _as_override(key, value)
            for key, value in self.edits.items()
        ]
        return [*(each for each in self.overrides if key_of(each) not in self.edits), *edited]

    def changed(
        self, profile: str | None, overrides: Sequence[str] = (), unset: Sequence[str] = ()
    ) -> "Params":
        """A `profile` resets the benchmark."""
        kept = {key_of(each): each for each in self.overrides}
        for key in map(key_of, unset):
            if kept.pop(key, None) is None and key not in self.edits:
                raise UserError(f"`{key}` is not among the overrides in {PARAMS_FILE}.")
        kept |= {key_of(each): each for each in overrides}
        if "profile" in kept:
            raise UserError("choose the profile with --profile, not with an override.")
        replaced = {*map(key_of, [*overrides, *unset])}
        edits = {key: value for key, value in self.edits.items() if key not in replaced}
        params = replace(self, overrides=list(kept.values()), edits=edits)
        return params if profile is None else replace(params, profile=profile, benchmark=None, read={})


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~").removeprefix("model@")


def is_within(override: str, keys: Iterable[str]) -> bool:
    """Whether it sets one of those keys, or something under one."""
    return f"{key_of(override)}.".startswith(tuple(f"{key}." for key in keys))


def _as_override(key: str, value: Any) -> str:
    is_plain = isinstance(value, str) and re.fullmatch(r"[\w./+-]+", value, re.ASCII)
    return f"{key}={value if is_plain else json.dumps(value, ensure_ascii=False, default=str)}"


def as_overrides(overrides: Iterable[str] | Mapping[str, Any]) -> list[str]:
    """From a notebook they may be a dict, in which a tuple or a range has the values to sweep over."""
    if isinstance(overrides, str):
        return [overrides]
    if not isinstance(overrides, Mapping):
        return list(overrides)

    def spelt(value: Any) -> str:
        if isinstance(value, tuple | range):
            return ",".join(map(spelt, value))
        if isinstance(value, list):
            return f"[{','.join(map(spelt, value))}]"
        plain = value.item() if hasattr(value, "dtype") else str(value) if isinstance(value, Path) else value
        return _as_override("", plain).removeprefix("=")

    return [f"{key}={spelt(value)}" for key, value in _flat(overrides)]


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _is_same(value: Any, stated: str) -> bool:
    """As numbers where both are, since YAML's writers spell 1e-5 in several ways."""
    try:
        return float(value) == float(stated)
    except (TypeError, ValueError):
        return _as_override("", value) == f"={stated}"


def read_params(project: Path) -> Params:
    path = project / PARAMS_FILE
    content = read_yaml(path) if path.exists() else {}
    own = {key: value for key in _KINDS if (value := content.pop(key, None)) is not None}
    for key, value in own.items():
        kind, wanted = _KINDS[key]
        if not isinstance(value, kind) or (kind is list and not all(isinstance(each, str) for each in value)):
            raise UserError(f"`{key}` in {path} should be {wanted}.")
    stated = dict(each.partition("=")[::2] for each in own.get("from_conf", ()))
    edits = {
        key: value for key, value in _flat(content) if key not in stated or not _is_same(value, stated[key])
    }
    return Params(**own, edits=edits)


def as_stated(settings: Mapping[str, Any]) -> list[str]:
    return [_as_override(*each) for each in settings.items()]


def write_params(project: Path, params: Params, from_conf: Mapping[str, Any]) -> None:
    """`from_conf` has the settings to show, as they are without the edits. It is written too, so that
    an edit here can be told from an edit in conf/."""
    settings: dict[str, Any] = {}
    for key, value in {**from_conf, **params.edits}.items():
        *parents, last = key.split(".")
        section = settings
        for parent in parents:
            section = section.setdefault(parent, {})
        if not isinstance(section, dict):
            raise UserError(f"`{key}` cannot stand in {PARAMS_FILE}. Put it in the `overrides` list.")
        section[last] = value
    chosen = {key: getattr(params, key) for key in ("profile", "benchmark", "read", "overrides")}
    derived = {"from_conf": as_stated(from_conf), "runs": params.runs}
    path = project / PARAMS_FILE
    if not path.exists() or read_yaml(path) != settings | chosen | derived:
        write_text(
            path,
            "# Edit these, or use `dvc exp run -S alpha=0.3`. Any other key of conf/ may be added.\n"
            + to_yaml(settings, inline=False)
            + "\n# `leaklab repro` keeps --profile, --benchmark and --set here. You may edit `overrides`.\n"
            + to_yaml(chosen)
            + "\n# leaklab derives the rest from conf/.\n"
            + to_yaml(derived),
        )
