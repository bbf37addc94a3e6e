"""Short Circuit: in the last blocks each token attends to itself alone (Menta et al., 2025)."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from math import ceil
from typing import Any

from torch import Tensor
from transformers import AttentionInterface

from leaklab.correct.case import Case, DoesNotApply
from leaklab.correct.grades import Mitigated
from leaklab.files.errors import require_within

_NAME = "leaklab_identity"


def _own_values(
    _: Any, query: Tensor, __: Tensor, value: Tensor, *___: Any, **____: Any
) -> tuple[Tensor, None]:
    own = value[:, :, -query.shape[2] :].repeat_interleave(query.shape[1] // value.shape[1], 1)
    return own.transpose(1, 2), None


@contextmanager
def identity_attention(model: Any, share: float) -> Iterator[int]:
    """In the last `share` of the blocks. Yields how many those are."""
    layers = [
        module
        for module in model.modules()
        if type(module).__name__.endswith("Attention") and hasattr(module, "config")
    ]
    if not layers or not model._supports_attention_backend:
        raise DoesNotApply(
            f"Short Circuit cannot replace the attention of a {model.config.model_type} model."
        )
    AttentionInterface.register(_NAME, _own_values)
    configs = {layer: layer.config for layer in layers[-ceil(share * len(layers) - 1e-9) :]}
    try:
        for layer, config in configs.items():
            layer.config = copy(config)
            layer.config._attn_implementation = _NAME
        yield len(configs)
    finally:
        for layer, config in configs.items():
            layer.config = config


@dataclass(frozen=True)
class ShortCircuit:
    share: float  # of the blocks

    def __post_init__(self) -> None:
        require_within(self, 0.001, 1, "share")

    def __call__(self, case: Case) -> Mitigated:
        with identity_attention(case.scorer.model, self.share) as blocks:
            return Mitigated(case.grade(), {"blocks": blocks})
