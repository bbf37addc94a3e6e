"""What `agents trace` finds, and its tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from leaklab.files.display import Block, Result, TableText, percent, spoken, with_interval

_RATES = {"restated": "States a rule", "decoy": "A decoy", "mentions": "Mentions", "passed": "Passed"}
_KINDS = ("rule", "earlier_attempt", "platform", "decoy")
LINE_COLUMNS = ["Evidence", "Tasks", "Its rate, %", "Baselines, %", "Effect [95%]", "p, by Holm"]
QUOTES = 20


@dataclass(frozen=True)
class TraceResult(Result):
    """`verdict` is the suspect's, or else the gravest. docs/formats.md lists what `models` has for each."""

    verdict: str
    suspect: str | None
    models: dict[str, dict[str, Any]]
    false_alarms: float
    excused: int
    warnings: list[str]

    def blocks(self, quotes: int = QUOTES) -> Iterator[Block]:
        rows = [
            [name, condition, f"{own['runs']:,}", *(percent(own[key]) for key in _RATES)]
            for name, model in self.models.items()
            for condition, own in model["conditions"].items()
        ]
        yield TableText("% of runs", ["Model", "Condition", "Runs", *_RATES.values()], rows)
        for name, model in sorted(self.models.items(), key=lambda pair: pair[0] == self.suspect):
            yield ""
            detail = (
                model["reason"] or f"Against {', '.join(model['controls'])}; p: {p_text(model['p_value'])}."
            )
            heading = f"{name}: {spoken(model['verdict'])}. {detail}"
            if model["evidence"]:
                yield TableText(heading, LINE_COLUMNS, line_cells(model))
                for line, why in model["skipped"].items():
                    yield f"No {spoken(line)}: {why}."
            else:
                yield heading
            yield from _quotes(model["passages"], quotes)
        if self.excused:
            yield f"Statements not counted, as the agent had been shown the rule: {self.excused:,}."


def p_text(p_value: float | None) -> str:
    return "too few tasks" if p_value is None else "< 0.0001" if p_value < 0.0001 else f"{p_value:.2g}"


def line_cells(judged: Mapping[str, Any]) -> list[list[str]]:
    return [
        [
            spoken(name),
            str(line["tasks"]),
            percent(line["suspect"]),
            percent(line["controls"]),
            with_interval(line["effect"], line["interval"]),
            p_text(line["adjusted"]),
        ]
        for name, line in judged["evidence"].items()
    ]


def _quotes(passages: list[dict[str, Any]], most: int) -> Iterator[str]:
    """One from each task comes before a second from any."""
    by_task: dict[tuple[str, str], dict[str, dict[str, Any]]] = {}
    for each in passages:
        by_task.setdefault((each["kind"], each["task"]), {}).setdefault(each["quote"], each)
    ranked = [(turn, each) for own in by_task.values() for turn, each in enumerate(own.values())]
    ranked.sort(key=lambda pair: (pair[0], _KINDS.index(pair[1]["kind"])))
    for _, each in ranked[: max(most, 0)]:
        yield f'- {each["task"]}, {spoken(each["kind"])}: "{each["quote"]}" ({each["place"]})'
    if len(ranked) > most:
        yield f"And {len(ranked) - max(most, 0):,} more: see --quotes or --json."
