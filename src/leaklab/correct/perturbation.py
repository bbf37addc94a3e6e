"""A shift of the input embeddings that stays within ζ in every coordinate."""

import numpy as np
import torch
from torch import Tensor, nn

from leaklab.correct.case import Case
from leaklab.correct.grades import Mitigated
from leaklab.models.scorer import Scorer

_TOKENS_AT_ONCE = 4096


@torch.no_grad()
def embedding_rms(scorer: Scorer) -> float:
    """Over the whole vocabulary, as the model's embedding layer gives it."""
    tokens = torch.arange(scorer.vocabulary, device=scorer.model.device)
    squares = [scorer.embed(some).float().square().mean(-1) for some in tokens.split(_TOKENS_AT_ONCE)]
    return float(torch.cat(squares).mean().sqrt())


class Perturbation(nn.Module):
    """δ = ζ · `direction`, in float32. Outside training it notes how far it has moved the embeddings."""

    def __init__(self, zeta: float, rms: float) -> None:
        super().__init__()
        self.zeta = zeta
        self.rms = rms
        self._tokens, self._cosines, self._sizes, self._largest = 0, 0.0, 0.0, 0.0

    def direction(self, embeddings: Tensor, movable: Tensor) -> Tensor:
        """Each coordinate lies between −1 and 1."""
        raise NotImplementedError

    def forward(self, embeddings: Tensor, movable: Tensor) -> Tensor:
        # The nearest float32 to ζ can lie above it.
        bound = np.float32(self.zeta)
        bound = bound if float(bound) <= self.zeta else np.nextafter(bound, np.float32(0))
        with torch.autocast(embeddings.device.type, enabled=False):
            shift = float(bound) * self.direction(embeddings, movable) * movable[..., None]
        if not self.training:
            cosines = torch.cosine_similarity(embeddings, embeddings + shift, dim=-1)[movable].detach()
            self._tokens, self._cosines = self._tokens + len(cosines), self._cosines + float(cosines.sum())
            self._sizes += float(shift.detach().abs().mean(-1).sum())
            self._largest = max(self._largest, float(shift.detach().abs().max()))
        return shift

    def mitigate(self, case: Case) -> Mitigated:
        with case.scorer.perturbed_by(self.eval()):
            grades = case.grade()
        facts = {
            "zeta": self.zeta,
            "zeta_rms": round(self.zeta / self.rms, 12),
            "largest_shift": self._largest,
            "bound_used": self._sizes / self._tokens / self.zeta if self.zeta else 0.0,
            "cosine": self._cosines / self._tokens,
        }
        return Mitigated(grades, facts)


def bound_for(scorer: Scorer, zeta: float | None, zeta_rms: float) -> tuple[float, float]:
    """ζ and the embeddings' RMS. An absolute `zeta` wins over a multiple of the RMS."""
    rms = embedding_rms(scorer)
    return zeta_rms * rms if zeta is None else zeta, rms
