"""Tables as CSV and as LaTeX, in which no text becomes a formula or a command."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from leaklab.files.display import TableText
from leaklab.report.table import Row

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@]")
_LATEX_OPENING = r"% Needs \usepackage{booktabs,graphicx}"
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # or the `\\` that ends the row before would take them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "α": r"$\alpha$",
    "ζ": r"$\zeta$",
    "×": r"$\times$",
    "±": r"$\pm$",
}


def safe_name(name: str) -> str:
    """For a file, a link or a label."""
    return re.sub(r"[^\w.-]", "_", name)


def is_export(path: Path) -> bool:
    """Whether it opens as `as_csv` or `as_latex` opens a file."""
    with path.open("rb") as file:
        return file.read(100).startswith(('\ufeff"'.encode(), _LATEX_OPENING.encode()))


def _flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from _flat(value, f"{name}.")
        elif name.endswith("interval"):
            yield from zip((f"{name}_low", f"{name}_high"), value or (None, None), strict=True)
        else:
            yield name, json.dumps(value, ensure_ascii=False) if isinstance(value, list | tuple) else value


def _inert(cell: Any) -> Any:
    """Spreadsheets run a cell that starts with such a sign, even a full-width one, and even if quoted."""
    is_formula = isinstance(cell, str) and _FORMULA.match(unicodedata.normalize("NFKC", cell))
    return f"'{cell}" if is_formula else cell


def as_csv(rows: Sequence[Row]) -> str:
    """The byte order mark tells Excel that it is UTF-8."""
    flat = [dict(_flat(row)) for row in rows]
    columns = list(dict.fromkeys(column for row in flat for column in row))
    text = io.StringIO()
    lines: list[list[Any]] = [columns, *([row.get(column) for column in columns] for row in flat)]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([*map(_inert, line)] for line in lines)
    return f"\ufeff{text.getvalue()}"


def _latex(text: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    escaped = "".join(_LATEX.get(sign, sign) for sign in " ".join(printable.split()))
    return re.sub(r"(?<=-)(?=-)|(?<=[`'!?])(?=[`'])", "{}", escaped)  # these pairs would merge into one sign


def as_latex(text: TableText, name: str) -> str:
    """Its label is `tab:NAME`."""

    def line(cells: Sequence[str]) -> str:
        return f"{' & '.join(map(_latex, cells))} \\\\"

    lines = [
        _LATEX_OPENING,
        r"\begin{table}",
        r"\centering",
        f"\\caption{{{_latex(' '.join([f'{text.title}.', *text.notes]))}}}",
        f"\\label{{tab:{safe_name(name)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        f"\\begin{{tabular}}{{{'l' * len(text.columns)}}}",
        r"\toprule",
        line(text.columns),
        r"\midrule",
        *map(line, text.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
