"""Numbers as the tables show them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:z.1f}"


def with_interval(share: float, interval: Sequence[float]) -> str:
    return f"{percent(share)} [{percent(interval[0])}, {percent(interval[1])}]"


def spoken(name: str) -> str:
    return name.replace("_", " ")


def span(rows: Sequence[Mapping[str, Any]], key: str, form: Callable[[float], str] = str) -> str:
    if not rows:
        return ""
    low, high = (form(end(row[key] for row in rows)) for end in (min, max))
    return low if low == high else f"{low} to {high}"
