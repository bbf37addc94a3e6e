"""Results as people read them. A result states its tables once, for the terminal and for notebooks."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")
# Jupyter typesets whatever stands between dollar signs, except under these classes.
_NO_MATHS = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True)
class TableText:
    """Every string is plain text, which each format escapes for itself."""

    title: str
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)


Block = TableText | str


@dataclass(frozen=True)
class Result:
    """What a command returns. It has no fields of its own."""

    def blocks(self) -> Iterator[Block]:
        """Its tables and lines of text, in order. An empty line is a gap."""
        raise NotImplementedError

    def to_record(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)

    def _repr_html_(self) -> str:
        warnings = [f"Warning: {each}" for each in getattr(self, "warnings", ())]
        return f'<div class="{_NO_MATHS}">{"".join(map(_html, [*self.blocks(), *warnings]))}</div>'


def plain(text: str) -> str:
    """Users' text must not move the cursor, break the line or turn the rest of it round."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def _tagged(tag: str, texts: Iterable[str]) -> str:
    escaped = (html.escape(plain(text).encode(errors="replace").decode()) for text in texts)
    return "".join(f"<{tag}>{text}</{tag}>" for text in escaped)


def _html(block: Block) -> str:
    if isinstance(block, str):
        return _tagged("p", filter(None, [block]))
    rows = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in block.rows)
    return (
        f"<table>{_tagged('caption', [block.title])}<thead><tr>{_tagged('th', block.columns)}</tr></thead>"
        f"<tbody>{rows}</tbody></table>{_tagged('p', block.notes)}"
    )


def one_row(title: str, cells: dict[str, str]) -> TableText:
    return TableText(title, list(cells), [list(cells.values())])


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:z.1f}"


def with_interval(share: float, interval: Sequence[float]) -> str:
    return f"{percent(share)} [{percent(interval[0])}, {percent(interval[1])}]"


def spoken(name: str) -> str:
    return name.replace("_", " ")


def size(count: float) -> str:
    """Of so many bytes."""
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 0.9995 * scale:
            return f"{count / scale:.3g} {unit}"
    return f"{count:.0f} B"
