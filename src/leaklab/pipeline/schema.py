"""The settings that every experiment shares, and the check of any settings against their classes."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, TypeVar

from leaklab.files.errors import UserError
from leaklab.files.ranges import Within
from leaklab.training.settings import Hardware, Parts, Tracking

T = TypeVar("T")
Target = dict[str, Any]  # a `_target_` and its arguments, for Hydra's `instantiate`


@dataclass
class Run:
    """One named run of a profile: its own overrides, the tables that show it, and whether it gets
    baseline models."""

    set: list[str] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    controls: bool = False


@dataclass(kw_only=True)
class Settings:
    """An experiment's settings class adds its own top-level keys of conf/ to these."""

    seed: Annotated[int, Within(0, 2**32 - 1)]
    trainer: Hardware
    logger: Tracking
    module: dict[str, Target] = field(default_factory=dict)
    datamodule: Target = field(default_factory=dict)
    optimizer: Target = field(default_factory=dict)
    scheduler: Target = field(default_factory=dict)
    callbacks: dict[str, Any] = field(default_factory=dict)

    def parts(self, module: str) -> Parts:
        own = self.module.get(module, {})
        return Parts(own, self.datamodule, self.optimizer, self.scheduler, self.callbacks)


class UnknownKey(UserError):
    def __init__(self, key: str) -> None:
        super().__init__(f"there is no config key `{key}`.")
        self.key = key


@cache
def _validator(kind: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    # In a list, as a dataclass by itself takes no config from outside.
    return TypeAdapter(list[kind], config=ConfigDict(extra="forbid", coerce_numbers_to_str=True))


def typed(kind: type[T], content: Any, *, key: str = "", file: object = None) -> T:
    """`content` as that dataclass. An error names the `key` under which it stood, and its `file`."""
    from pydantic import ValidationError

    try:
        (result,) = _validator(kind).validate_python([content])  # type: ignore[arg-type]
    except ValidationError as errors:
        # A misspelt key also leaves the right one missing.
        error = min(errors.errors(), key=lambda each: each["type"] != "unexpected_keyword_argument")
        key, value = ".".join(filter(None, [key, *map(str, error["loc"][1:])])), error["input"]
        if error["type"] == "unexpected_keyword_argument":
            cause: UserError = UnknownKey(key)
        elif error["type"] == "missing":
            cause = UserError(f"`{key}` is missing.")
        else:
            wanted = error["msg"].removeprefix("Value error, ").removeprefix("Input should be ")
            wanted = "a mapping" if error["type"] == "dataclass_type" else wanted.partition(", unable")[0]
            shown = f"{value:g}" if isinstance(value, float) else "null" if value is None else value
            cause = UserError(f"{key}={shown}, but it must be {wanted}.")
        raise (UserError(f"{file}: {cause}") if file else cause) from errors
    return result  # type: ignore[no-any-return]
