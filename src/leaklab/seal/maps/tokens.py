"""A ridge map to the target's whitened embeddings, which then settles on its nearest tokens.

It keeps the most, because it amounts to reading the question back in memory, as the linear probe does.
"""

from collections.abc import Iterable, Sequence

from torch import Tensor
from torch.nn.functional import normalize

from leaklab.seal.decoder import Decoder
from leaklab.seal.maps import inputs
from leaklab.seal.maps.pairing import Pairing
from leaklab.seal.regression import Affine, whitened
from leaklab.seal.sealed import Known

_SHARPNESS = 60
_NEAREST = 8


class TokenMap(inputs.InputMap):
    def __init__(self, parts: Sequence[Affine], target: Decoder) -> None:
        super().__init__(parts)
        self._whitened = whitened(target.embeddings)

    def embedded(self, mapped: Tensor, table: Tensor) -> Tensor:
        cosines, nearest = (normalize(mapped) @ self._whitened.T).topk(_NEAREST)
        weights = (_SHARPNESS * cosines).softmax(1).to(table)
        return (weights[:, :, None] * table[nearest]).sum(1)


def fit(pairing: Pairing, public: Iterable[Sequence[Known]]) -> list[Affine]:
    return inputs.fit_to(whitened(pairing.target.decoder.embeddings), pairing, public)
