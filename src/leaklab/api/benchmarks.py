"""What the packages below need from `conf/` and the pipeline, which they cannot import."""

from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from typing import Any

from leaklab.data.reading import Benchmark, ReadOptions, read_benchmark
from leaklab.data.sources import Source
from leaklab.files.errors import UserError
from leaklab.files.paths import is_on_disk, user_path
from leaklab.pipeline.project import conf_folder, options_in
from leaklab.seal.manifest import release_folder


def given_options(options: ReadOptions) -> dict[str, Any]:
    defaults = asdict(ReadOptions())
    return {key: value for key, value in asdict(options).items() if value != defaults[key]}


def open_benchmark(source: str | Path, options: ReadOptions) -> Benchmark:
    """A file or folder wins over a source of the same name in `conf/data/`."""
    if release_folder(user_path(source)):
        raise UserError(f"{source} is a sealed release, which only `score` and `probe` can read.")
    conf = conf_folder()
    if source not in options_in(conf, "data") or is_on_disk(source):
        return read_benchmark(source, options)

    from leaklab.data.sources import load_source
    from leaklab.pipeline.composing import source_for

    with chdir(conf.parent):
        return load_source(source_for(conf, str(source), given_options(options)))


def public_controls() -> list[Source]:
    from leaklab.pipeline.composing import named_source

    files = options_in(conf := conf_folder(), "data")
    return [named_source(conf, name) for name, path in files.items() if b"control_for" in path.read_bytes()]


def digest_code(modules: list[str]) -> str:
    from leaklab.pipeline.digests import code_digest

    return code_digest(modules, Path.cwd())
