"""Which of a log's metrics holds its grades.

A metric is named as lm-evaluation-harness names it, `exact_match,flexible-extract`, or by Inspect's scorer,
as `match` or `key,scorer`, or by its column. The choice never looks at the gap between two logs.
"""

from collections.abc import Sequence
from dataclasses import replace

from leaklab.data.logs.log import Log, Scored
from leaklab.data.logs.replies import belies_grades, can_judge, judged_sample, rejudged
from leaklab.data.predictions import count_unanswered
from leaklab.data.reading.table import column_key, quoted
from leaklab.files.errors import UserError

OWN_JUDGE = "leaklab"
KNOWN_METRICS = (
    *("acc", "accuracy", "correct", "is_correct", "correctness", "exact_match", "em", "math_verify"),
    *("pass@1", "pass_at_1", "passed", "prompt_level_strict_acc"),
    *("choice", "match", "exact", "includes", "answer", "pattern", "math", "verify"),
    *("model_graded_qa", "model_graded_fact"),
)
_KNOWN_KEYS = frozenset(map(column_key, KNOWN_METRICS))
_LEAST_AGREEMENT = 0.8
_LOPSIDED = 0.1  # a metric with so few grades of one kind tells next to no replies apart


def by_one_metric(logs: Sequence[Log], wanted: str | None = None, deciding: int | None = None) -> list[Log]:
    """The logs, read by the same metric wherever they have it.

    Args:
        wanted: a metric's name or a part of it, or `OWN_JUDGE` to grade the replies again.
        deciding: how many of the first logs have a say, if not all. Peers follow the suspect.
    """
    if wanted == OWN_JUDGE:
        return [_by_own_judge(log) for log in logs]
    first = next((log for log in logs if len(log.metrics) > 1), None)
    if first is None:
        only = [name for log in logs for name in _grading(log)]
        if wanted and not _fitting(only, wanted):
            raise _lacking(logs[0], wanted)
        return [_read_by(log, next(iter(log.metrics)), not wanted) if log.metrics else log for log in logs]
    names = _fitting(_grading(first), wanted)
    if wanted and not names:
        raise _lacking(first, wanted)
    for log in logs:
        names = [name for name in names if name in _grading(log)] or names
    having = [log for log in logs[:deciding] if set(_grading(log)) >= set(names)] or [first]
    name = names[0] if wanted and len(names) == 1 else _holding_grades(having, names)
    rest = [log for log in logs if name not in _grading(log)]
    others = iter(by_one_metric(rest, wanted if any(len(log.metrics) > 1 for log in rest) else None))
    return [_read_by(log, name, not wanted) if name in _grading(log) else next(others) for log in logs]


def _is_known(name: str) -> bool:
    return column_key(name.partition(",")[0]) in _KNOWN_KEYS


def _grading(log: Log) -> list[str]:
    return [name for name, scored in log.metrics.items() if scored.answered]


def _fitting(names: Sequence[str], wanted: str | None) -> list[str]:
    if wanted in names:
        return [str(wanted)]
    parts = {column_key(part) for part in wanted.split(",")} if wanted else set()
    return [name for name in names if parts <= set(map(column_key, name.split(",")))]


def _choices(log: Log) -> str:
    def described(name: str, scored: Scored) -> str:
        return f'"{name}" ({sum(_grades(scored).values()) / len(scored.answered):.0%} right)'

    return ", ".join(described(name, log.metrics[name]) for name in _grading(log))


def _lacking(log: Log, wanted: str) -> UserError:
    cure = f"Pass --metric with one of: {_choices(log)}" if log.metrics else "Leave out --metric"
    return UserError(
        f"{log.source} has no metric {quoted(wanted)} that marks answers right or wrong. {cure}."
    )


def _read_by(log: Log, name: str, is_guess: bool) -> Log:
    read = log.by(name)
    if is_guess and not _is_known(name) and belies_grades(read):
        raise UserError(
            f'{log.source}: "{name}" passes many replies that differ from the key. '
            f"Pass --metric {OWN_JUDGE} to judge the replies, or --metric with one of: {_choices(log)}."
        )
    if len(log.metrics) == 1 or not is_guess:
        return read
    others = f" --metric chooses among {_choices(log)}." * (len(_grading(log)) > 1)
    warning = f'{log.source}: the marks were read from "{name}".{others}'
    return replace(read, warnings=[*read.warnings, warning])


def _by_own_judge(log: Log) -> Log:
    if not log.metrics:  # a table, which that judge has graded
        return log
    answered = list(zip(log.items, log.predictions, strict=True))
    if not can_judge(answered):
        raise UserError(f"--metric {OWN_JUDGE} needs a short answer or a key for each item of {log.source}.")
    unscored = min(scored.unscored for scored in log.metrics.values())
    return replace(log, metrics={OWN_JUDGE: Scored(rejudged(answered), unscored)}).by(OWN_JUDGE)


def _grades(scored: Scored) -> dict[str, bool]:
    return {made.id: bool(made.correct) for _, made in scored.answered}


def _holding_grades(logs: Sequence[Log], names: Sequence[str]) -> str:
    """By the replies where they tell, and else by the metric's name."""
    grades = {name: [_grades(log.metrics[name]) for log in logs] for name in names}
    known = list(filter(_is_known, names))
    ranked = list(dict.fromkeys([*known, *names]))
    alive = [name for name in ranked if any(True in own.values() for own in grades[name])]
    are_alike = all(grades[name] == grades[names[0]] for name in names)
    if not alive or (known and (are_alike or logs[0].predictions[0].scores)):
        return ranked[0]
    agreement = _agreement(logs, {name: grades[name] for name in alive})
    if agreement[best := max(alive, key=agreement.__getitem__)] >= _LEAST_AGREEMENT:
        return best
    telling = [name for name in alive if not _is_lopsided(grades[name])]
    # A usual name does not outweigh a metric that tells replies apart where it does not.
    likely = [name for name in telling or alive if name in known]
    # The only one that grades, unless the grades were meant to come from another.
    if len(names) == 1 and telling and not any(_is_known(name) for name in logs[0].metrics):
        return names[0]
    # One metric under several filters, or several that grade alike.
    if likely and all(
        name.partition(",")[0] == likely[0].partition(",")[0] or grades[name] == grades[likely[0]]
        for name in likely
    ):
        return max(likely, key=lambda name: sum(_answers(log.metrics[name]) for log in logs))
    raise UserError(
        f"cannot tell which metric of {logs[0].source} marks answers right or wrong. "
        f"Pass --metric with one of: {_choices(logs[0])}."
    )


def _is_lopsided(grades: Sequence[dict[str, bool]]) -> bool:
    shares = [sum(own.values()) / len(own) for own in grades]
    return max(shares) <= _LOPSIDED or min(shares) >= 1 - _LOPSIDED


def _answers(scored: Scored) -> int:
    return len(scored.answered) - count_unanswered([made for _, made in scored.answered])


def _agreement(logs: Sequence[Log], grades: dict[str, list[dict[str, bool]]]) -> dict[str, float]:
    """The overlap (Dice's) of the replies that each metric grades right with those that our judge does."""
    judge = {(at, id_): right for at, log in enumerate(logs) for id_, right in judged_sample(log).items()}

    def overlap(own: list[dict[str, bool]]) -> float:
        pairs = [(right, own[at].get(id_, False)) for (at, id_), right in judge.items()]
        return 2 * sum(map(all, pairs)) / max(sum(map(sum, pairs)), 1)

    return {name: overlap(own) for name, own in grades.items()}
