"""Hashes of what a job reads that DVC does not watch: its code, and files outside the pipeline."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from leaklab.files.errors import UserError
from leaklab.pipeline.memo import Memo, code_is_unchanged

_PACKAGE_ROOT = Path(__file__).parents[2]
_UNFOLLOWED = (
    "leaklab.pipeline",  # decides a job's config, and that is compared by itself
    # The rest cannot change what a job writes.
    "leaklab.files.errors",
    "leaklab.training.progress",
    "leaklab.training.tracking",
)


def _module_file(module: str, roots: Iterable[Path]) -> Path | None:
    for root in roots:
        stem = root.joinpath(*module.split("."))
        for path in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
            if path.is_file():
                return path
    return None


def _imports(tree: ast.AST, package: list[str]) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            anchor = package[: len(package) - node.level + 1] if node.level else []
            base = ".".join([*anchor, *filter(None, [node.module])])
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


@cache
def _parsed(source: bytes, path: Path, module: str) -> tuple[str, tuple[str, ...]]:
    """A hash of the code without comments, docstrings or layout, and the modules that it imports."""
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    package = module.split(".")[: None if path.name == "__init__.py" else -1]
    return hashlib.sha256(ascii(ast.unparse(tree)).encode()).hexdigest(), tuple(
        filter(None, _imports(tree, package))
    )


def _reached(modules: Iterable[str], roots_of: Callable[[str], list[Path]]) -> dict[str, str]:
    """The modules and all that they import, each with its code's hash, or with "" if it is in no root."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module in found or module.startswith(_UNFOLLOWED):
            continue
        found[module] = ""
        if path := _module_file(module, roots_of(module)):
            found[module], imported = _parsed(path.read_bytes(), path, module)
            pending += imported
    return found


def _is_ours(module: str) -> bool:
    return module.split(".")[0] == "leaklab"


def code_digest(modules: Iterable[str], project: Path, memo: Memo | None = None) -> str:
    """Covers the modules and all that they import from leaklab or from the pipeline folder."""
    entry_points = list(modules)

    def users_roots(module: str) -> list[Path]:
        return [] if _is_ours(module) else [project, *map(Path, sys.path if module in entry_points else ())]

    def within_leaklab() -> list[tuple[str, str]]:
        reached = _reached(ours, lambda module: [_PACKAGE_ROOT] * _is_ours(module))
        return [entry for entry in reached.items() if entry[1]]

    users = _reached(entry_points, users_roots)
    ours = sorted(filter(_is_ours, users))
    found = [entry for entry in users.items() if entry[1]]
    found += memo.recall(("code", ours), within_leaklab, code_is_unchanged) if memo else within_leaklab()
    return hashlib.sha256(repr(sorted(found)).encode()).hexdigest()[:16]
