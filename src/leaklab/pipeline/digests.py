"""Hashes of what a job reads that DVC does not watch: its code, and files outside the pipeline."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from leaklab.files.errors import UserError

_PACKAGE_ROOT = Path(__file__).parents[2]
# These can change a result only through the items that they read, so they count only for a job that
# reads a user's file.
READERS = ["leaklab.data.reading", "leaklab.files"]
_UNFOLLOWED = (
    *READERS,
    "leaklab.pipeline",  # decides a job's config, and that is compared by itself
    # The rest cannot change what a job writes.
    "leaklab.files.errors",
    "leaklab.training.progress",
    "leaklab.training.tracking",
    # Libraries that a `_target_` may name.
    "torch",
    "pytorch_lightning",
    "lightning",
    "transformers",
)


def _package(module: str) -> str:
    return module.partition(".")[0]


def _module_file(module: str, roots: Iterable[Path]) -> Path | None:
    for root in roots:
        stem = root.joinpath(*module.split("."))
        for path in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
            if path.is_file():
                return path
    return None


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Much quicker than `ast.walk`, which visits every expression."""
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, block, ()):
            yield from _statements(inner)


@cache
def _parsed(source: bytes, path: Path, module: str) -> tuple[str, tuple[str, ...]]:
    """A hash of the code without comments, docstrings or layout, and the modules that it imports."""
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from error
    package, imported = module.split(".")[: None if path.name == "__init__.py" else -1], list[str]()
    for node in [*_statements(tree)]:
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            anchor = package[: len(package) - node.level + 1] if node.level else []
            base = ".".join([*anchor, *filter(None, [node.module])])
            imported += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return hashlib.sha256(ascii(ast.unparse(tree)).encode()).hexdigest(), tuple(filter(None, imported))


class CodeDigests:
    """Reads each module once, so make a new one after an edit."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._read = cache(self._read_module)
        self.of = cache(self._digest)

    def _read_module(self, module: str, is_named: bool) -> tuple[str, tuple[str, ...]]:
        """Outside leaklab and the pipeline folder, only a package that `is_named` is followed."""
        roots = [self._project, *map(Path, sys.path if is_named else ())]
        path = _module_file(module, [_PACKAGE_ROOT] if _package(module) == "leaklab" else roots)
        return _parsed(path.read_bytes(), path, module) if path else ("", ())

    def _digest(self, *modules: str) -> str:
        """Covers the modules, and all that they import from their own packages or the pipeline folder."""
        skipped = tuple(f"{each}." for each in _UNFOLLOWED if each not in READERS or each not in modules)
        found: dict[str, str] = {}
        pending, packages = list(modules), {*map(_package, modules)}
        while pending:
            module = pending.pop()
            is_ours = _package(module) == "leaklab"
            # An experiment's plan.py is like `leaklab.pipeline`.
            is_skipped = f"{module}.".startswith(skipped) or (is_ours and module.endswith(".plan"))
            if module not in found and (not is_skipped or (is_ours and module in modules)):
                found[module], imported = self._read(module, _package(module) in packages)
                pending += imported
        hashes = sorted((module, digest) for module, digest in found.items() if digest)
        return hashlib.sha256(repr(hashes).encode()).hexdigest()[:16]


def code_digest(modules: Iterable[str], project: Path) -> str:
    return CodeDigests(project).of(*modules)
