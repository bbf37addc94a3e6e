"""Numbers and names as the tables and their sentences show them."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from leaklab.files.display import percent

_Rows = Sequence[Mapping[str, Any]]


def as_written(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def rounded(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"


def grouped(count: float) -> str:
    return f"{count:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def last_part(path: str) -> str:
    """A model without its owner, or a run without its stage."""
    return path.rpartition("/")[2]


def named(rows: _Rows, key: str) -> str:
    return " and ".join(dict.fromkeys(str(row[key]) for row in rows if row[key]))


def span(rows: _Rows, key: str, form: Callable[[float], str] = str) -> str:
    if not (values := [row[key] for row in rows if row[key] is not None]):
        return ""
    low, high = form(min(values)), form(max(values))
    return low if low == high else f"{low} to {high}"


def mean_and_sd(values: Sequence[float | None], form: Callable[[float], str] = percent) -> str:
    """Of one value a seed, with the sample's s.d. It says so if only some seeds have a value."""
    if not (known := [value for value in values if value is not None]):
        return ""
    text = form(known[0]) if len(known) == 1 else f"{form(fmean(known))} ± {form(stdev(known))}"
    return text if len(known) == len(values) else f"{text} ({len(known)} of {len(values)} seeds)"


def matching(rows: _Rows, **wanted: Any) -> list[dict[str, Any]]:
    return [dict(row) for row in rows if all(row.get(key) == value for key, value in wanted.items())]


def first_setting(rows: _Rows, *keys: str) -> list[dict[str, Any]]:
    """The rows that have the first one's values for `keys`: one for each seed."""
    seeds: dict[Any, dict[str, Any]] = {}
    for row in matching(rows, **{key: rows[0].get(key) for key in keys}) if rows else ():
        seeds.setdefault(row.get("seed"), row)
    return list(seeds.values())


def quoted(rows: _Rows, key: str) -> str:
    """A finding's figure, in % or points, from the rows of one setting."""
    return mean_and_sd([row[key] for row in rows]) or "an unknown number of"
