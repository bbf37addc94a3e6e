"""What an honest distiller can do to a doubtful teacher's scores before a student sees them."""

from dataclasses import dataclass

import numpy as np

from leaklab.files.ranges import NonNegative, Share


@dataclass
class Defence:
    """conf/experiment/laundering/layering.yaml explains each. The defaults change nothing."""

    noise: NonNegative = 0.0
    clean_share: Share = 0.0


def defended(
    scores: np.ndarray, clean: np.ndarray, choices: np.ndarray, defence: Defence, seed: int
) -> np.ndarray:
    """Scores are [items, most choices], and `choices` counts each item's own. Noise is drawn once an item."""
    mixed = (1 - defence.clean_share) * scores + defence.clean_share * clean
    spread = np.sqrt(mixed.var(1, where=np.arange(scores.shape[1]) < choices[:, None]).mean())
    noise = defence.noise * spread * np.random.default_rng(seed).standard_normal(scores.shape)
    return np.asarray(mixed + noise, dtype=scores.dtype)
