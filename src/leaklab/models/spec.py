"""What to load and how far to trust it. Free of torch, so configs can be checked without it."""

from dataclasses import dataclass

KINDS = ("pair", "letters")
DTYPES = ("float32", "bfloat16", "float16")
BUILTIN_PREFIX = "builtin:"


@dataclass
class ModelSpec:
    """A Hub id, a folder, or `builtin:bert` / `builtin:gpt2`. None leaves a setting as the model has it."""

    source: str
    kind: str | None = None
    layers: int | None = None
    max_length: int | None = None
    revision: str | None = None
    trust_remote_code: bool = False
    allow_pickle: bool = False
