"""Plain settings for training and logging. Free of torch, so configs can be checked without it."""

from dataclasses import dataclass

PRECISIONS = (
    *("32-true", "bf16-mixed", "bf16-true", "16-mixed", "16-true", "64-true"),
    *("32", "bf16", "16", "64", "transformer-engine", "transformer-engine-float16"),
)


@dataclass
class Optimisation:
    """AdamW. The rate climbs over the first `warmup` share of steps, then falls linearly to zero."""

    epochs: int
    lr: float
    batch_size: int
    weight_decay: float
    warmup: float
    clip: float | None  # the largest gradient norm
    dropout: float | None  # None keeps the model's own


@dataclass
class Hardware:
    """Passed to Lightning's Trainer."""

    accelerator: str = "auto"
    precision: str = "32-true"
    devices: int = 1  # above 1, DDP: so many GPUs of one machine, or CPU processes


@dataclass
class Tracking:
    """Passed to `wandb.init`."""

    mode: str = "offline"
    project: str = "leaklab"
    entity: str | None = None


@dataclass
class Lora:
    """peft's low-rank adapters, on the layers named in `modules`, or on every linear one if none is."""

    rank: int
    alpha: float
    modules: list[str]
