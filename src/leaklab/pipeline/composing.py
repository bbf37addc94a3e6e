"""From conf/ and overrides to typed settings, with Hydra's errors cut down to one line."""

import difflib
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

import yaml
from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from leaklab.data.reading import ReadOptions
from leaklab.data.sources import Source
from leaklab.files.errors import UserError, first_line
from leaklab.files.ranges import require_one_of
from leaklab.files.yaml_limits import check_yaml
from leaklab.models.spec import ModelSpec
from leaklab.pipeline.params import key_of
from leaklab.pipeline.project import LOADER, conf_layers, options_in, read_yaml
from leaklab.pipeline.schema import UnknownKey, typed
from leaklab.training.settings import Hardware, Tracking

T = TypeVar("T")
Values = dict[str, Any]

_PASSING_THROUGH = {"trainer": Hardware, "logger": Tracking}  # their other keys are Lightning's to judge
_check_once = cache(check_yaml)
ConfigStore.instance().store(name="schema", node={})  # a config.yaml of format 1 lists it


@cache
def parsed(override: str) -> Override:
    with config_errors():
        return OverridesParser.create().parse_overrides([override])[0]


def _merged(low: Values, high: Values) -> Values:
    return low | {
        key: _merged(low[key], value) if isinstance(value, dict) and isinstance(low.get(key), dict) else value
        for key, value in high.items()
    }


def _loaded(path: Path) -> Values:
    """With no interpolation resolved. Hydra's YAML reads 1e-5 as a number, and PyYAML's does not."""
    read_yaml(path)
    with config_errors():
        return OmegaConf.to_container(OmegaConf.load(path))  # type: ignore[return-value]


def _all_keys(values: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        yield f"{prefix}{key}"
        if isinstance(value, dict):
            yield from _all_keys(value, f"{prefix}{key}.")


class Composer:
    """One profile's settings, under any overrides.

    They are, from the lowest: each experiment's defaults in the package, those in the folder, the
    files that Hydra picks from config.yaml's defaults list, and the overrides. They are merged as plain
    dicts: Hydra's `compose` reads every file anew, which is too slow for hundreds of runs.
    """

    def __init__(self, conf: Path, profile: str, keys: Collection[str]) -> None:
        """`keys` are the top-level ones that some experiment reads."""
        require_one_of("profile", profile, options_in(conf, "profile"))
        for path in conf.rglob("*.yaml"):  # OmegaConf copies what each alias stands for, with no limit
            if path.is_file() and not path.is_relative_to(conf / "tasks"):  # those have their own limits
                if (text := path.read_bytes()).startswith(BOM_UTF8 + b"# @package"):
                    raise UserError(
                        f"{path} starts with a byte order mark, which hides its first line from Hydra. "
                        "Save it as plain UTF-8."
                    )
                with suppress(yaml.YAMLError):  # Hydra reports it, if it reads that file
                    _check_once(text, path, loader=LOADER)
        self.conf, self.profile, self.keys = conf, profile, keys
        search_path = create_config_search_path(None)
        for layer in conf_layers(conf):
            search_path.prepend("main", f"file://{layer.absolute()}")
        self._repository = CachingConfigRepository(ConfigRepository(search_path))
        self._contents = cache(self._file)
        self._interpolated: dict[str, Any] = {}
        self._composed: dict[tuple[str, ...], Values] = {}

    @cached_property
    def _defaults(self) -> Values:
        paths = [
            path for layer in conf_layers(self.conf) for path in sorted(layer.glob("experiment/*/*.yaml"))
        ]
        values: Values = {}
        for path in {path.read_bytes(): path for path in paths}.values():
            values = _merged(values, _loaded(path))
        return values

    def _picks_file(self, override: str) -> bool:
        group = override.partition("=")[0].lstrip("+~").partition("@")[0]
        return bool(options_in(self.conf, group)) and isinstance(parsed(override).value(), str | list)

    def _file(self, path: str) -> Values:
        found = self._repository.load_config(path)
        assert found is not None
        return OmegaConf.to_container(found.config)  # type: ignore[return-value]

    def _compose(self, choices: tuple[str, ...]) -> Values:
        if choices not in self._composed:
            values, overrides = self._defaults, [*map(parsed, [f"profile={self.profile}", *choices])]
            with config_errors(self.conf):
                for each in create_defaults_list(
                    self._repository, "config", overrides, False, False
                ).defaults:
                    content = self._contents(each.config_path)
                    for key in reversed(each.package.split(".") if each.package else ()):
                        content = {key: content}
                    values = _merged(values, content)
            self._composed[choices] = values
        return self._composed[choices]

    def values(self, overrides: Iterable[str]) -> Values:
        """With no interpolation resolved. Of two overrides of one key, the last counts."""
        latest = {key_of(each): each for each in overrides if not key_of(each).startswith("hydra")}
        # `student_model=gpt2` picks a file from conf/model/.
        given = [re.sub(r"^(?=\w+_model=[^{])", "model@", each) for each in latest.values()]
        for each in given:
            if parsed(each).is_sweep_override():
                raise UserError(f"`{each}` has several values. To sweep, use `leaklab run STAGE -m`.")
        choices = tuple(filter(self._picks_file, given))
        values = dict(self._compose(choices))
        with self._suggesting():
            for each in given:
                if each not in choices:
                    _apply(parsed(each), values)
            for key in values:
                if key not in self.keys:
                    raise UnknownKey(key)
            for name in values["module"] if isinstance(values.get("module"), dict) else ():
                if name not in self._defaults["module"]:
                    raise UnknownKey(f"module.{name}")
        return values

    def settings(self, kind: type[T], overrides: Iterable[str]) -> T:
        values = self._resolved(self.values(overrides))
        own = {each.name: values[each.name] for each in fields(kind) if each.name in values}  # type: ignore[arg-type]
        for key, section in _PASSING_THROUGH.items():
            if isinstance(rest := own.get(key), dict):
                named = {each.name for each in fields(section)} & rest.keys()
                own[key] = {name: rest[name] for name in named}
                own[key]["arguments"] = {name: value for name, value in rest.items() if name not in named}
        with self._suggesting():
            return typed(kind, own)

    def _resolved(self, values: Values) -> Values:
        """OmegaConf is given only the sections that hold an interpolation, and those that one names."""
        texts = {key: text for key, value in values.items() if "${" in (text := repr(value))}
        named = set(re.findall(r"\w+", " ".join(re.findall(r"\$\{[^}]*", " ".join(texts.values())))))
        involved = {key: value for key, value in values.items() if key in texts or key in named}
        if repr(involved) not in self._interpolated:  # most runs have the same
            with config_errors():
                self._interpolated[repr(involved)] = OmegaConf.to_container(
                    OmegaConf.create(involved), resolve=True
                )
        return {**values, **self._interpolated[repr(involved)]}

    @contextmanager
    def _suggesting(self) -> Iterator[None]:
        try:
            yield
        except UnknownKey as error:
            known = [each for each in _all_keys(self._compose(())) if each.partition(".")[0] in self.keys]
            known = [each for each in known if each != error.key and not each.startswith("runs.")]
            close = [each for each in known if each.endswith(f".{error.key}") and each.count(".") == 1]
            close = close or difflib.get_close_matches(error.key, known, 1)
            hint = f"Did you mean {' or '.join(close)}?" if close else "conf/experiment/ lists the keys."
            raise UserError(f"{error} {hint}") from error


def _apply(override: Override, values: Values) -> None:
    """On the one section that it names, since OmegaConf is slow to copy them all."""
    key = override.key_or_group
    root, (parent, _, last) = key.partition(".")[0], key.rpartition(".")
    with config_errors():
        section = OmegaConf.create({root: values[root]} if root in values else {})
        owner = OmegaConf.select(section, parent) if parent else section
        if override.is_delete():
            if not OmegaConf.is_dict(owner) or last not in owner.keys():  # noqa: SIM118 (`in` resolves it)
                raise UnknownKey(key)
            del owner[last]
        else:
            # No class of ours checks the arguments of a `_target_`, so a new one needs Hydra's `+`.
            is_new = OmegaConf.is_dict(owner) and "_target_" in owner and last not in owner.keys()  # noqa: SIM118
            if is_new and root not in _PASSING_THROUGH and not (override.is_add() or override.is_force_add()):
                raise UserError(f"there is no config key `{key}`. To add it, write +{key}=...")
            OmegaConf.update(section, key, override.value(), force_add=True)
    values.pop(root, None)
    values.update(OmegaConf.to_container(section))  # type: ignore[arg-type]


def _named_file(conf: Path, group: str, what: str, name: str) -> Path:
    require_one_of(what, name, files := options_in(conf, group))
    return files[name]


def with_read_options(source: Source, more: Mapping[str, Any], origin: object) -> Source:
    given = {**source.read, **more}
    options = typed(ReadOptions, given, file=origin)
    return replace(source, read={key: getattr(options, key) for key in given})


def named_source(conf: Path, name: str) -> Source:
    path = _named_file(conf, "data", "source", name)
    return with_read_options(typed(Source, read_yaml(path), file=path), {}, path)


def named_model(conf: Path, name: str) -> ModelSpec:
    path = _named_file(conf, "model", "model", name)
    return typed(ModelSpec, read_yaml(path), file=path)


def named_mitigation(conf: Path, name: str) -> Values:
    """As its file has it, with no interpolation resolved."""
    return _loaded(_named_file(conf, "mitigation", "mitigation", name))


def source_for(conf: Path, location: str, read: Mapping[str, Any]) -> Source:
    """What a user named as BENCHMARK, with the reading options that they gave."""
    is_named = location in options_in(conf, "data")
    source = named_source(conf, location) if is_named else Source(Path(location).name, location)
    return with_read_options(source, read, "the reading options")


@contextmanager
def config_errors(conf: Path = Path("conf")) -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        choices = ", ".join(options_in(conf, group))
        raise UserError(f"there is no {name}.yaml in conf/{group}/. Choose from: {choices}.") from error
    except OverrideParseException as error:
        raise UserError(
            f"cannot read the override `{error.override}`. Write key=value, and quote a value with odd signs."
        ) from error
    except UnicodeDecodeError as error:
        raise UserError(
            "a file in conf/ is not UTF-8, which is all that Hydra reads. Save it as that."
        ) from error
    except yaml.YAMLError as error:
        raise UserError(f"a file in conf/ is not valid YAML: {' '.join(str(error).split())}") from error
    except (HydraException, OmegaConfBaseException) as error:
        if unlisted := re.match(r"Could not override '([^']+)'", str(error)):
            raise UserError(
                f"conf/config.yaml does not list `{unlisted[1]}`. Write +{unlisted[1]}=..., with the plus."
            ) from error
        if in_file := re.match(r"In '([^']+)': \w+ raised while composing config:\s*(.*)", str(error)):
            raise UserError(f"conf/{in_file[1]}.yaml: {in_file[2]}.") from error
        cause = error if isinstance(error, OmegaConfBaseException) else error.__cause__
        if isinstance(cause, OmegaConfBaseException) and cause.full_key:
            raise UserError(f"{cause.full_key}: {first_line(cause)}.") from error
        raise UserError(f"{first_line(error)}.") from error
