"""What a setting may be, stated beside its type: `alpha: Share`. Types alone let 7 and nan through."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from leaklab.files.errors import UserError


class _Constraint:
    def check(self, value: Any) -> Any:
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, kind: type, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_after_validator_function(self.check, handler(kind))


@dataclass(frozen=True)
class Within(_Constraint):
    low: float
    high: float = math.inf
    above: bool = False  # `low` itself is refused

    def check(self, value: float) -> float:
        if math.isfinite(value) and self.low <= value <= self.high and not (self.above and value == self.low):
            return value
        if self.high == math.inf:
            raise ValueError(f"{'above' if self.above else 'at least'} {self.low}")
        ends = "above {} and at most {}" if self.above else "between {} and {}"
        raise ValueError(ends.format(self.low, self.high))


class OneOf(_Constraint):
    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)

    def check(self, value: str) -> str:
        if value not in self.names:
            raise ValueError(f"one of: {', '.join(self.names)}")
        return value


Count = Annotated[int, Within(1)]
Whole = Annotated[int, Within(0)]
Share = Annotated[float, Within(0, 1)]
Positive = Annotated[float, Within(0, above=True)]
NonNegative = Annotated[float, Within(0)]


def require_one_of(key: str, value: object, allowed: Iterable[object]) -> None:
    if value not in (allowed := list(allowed)):
        raise UserError(f"{key}={value}, but it must be one of: {', '.join(map(str, allowed))}.")
