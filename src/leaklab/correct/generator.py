"""DeconIEP's generator: a small decoder-only transformer from a prompt's embeddings to their shift."""

from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from leaklab.correct.perturbation import Perturbation
from leaklab.files.atomic import atomic_file
from leaklab.files.errors import UserError, first_line
from leaklab.files.records import read_record, write_record
from leaklab.models.scorer import Scorer

SETTINGS_FILE, _WEIGHTS_FILE = "generator.json", "generator.safetensors"
HEADS = 4


@dataclass(frozen=True)
class Shape:
    embedding_width: int
    width: int
    layers: int
    dropout: float
    linear_path: bool = False  # from each embedding straight to its shift, beside the blocks


class Generator(Perturbation):
    """δ = ζ · tanh(G(e)). A token's shift depends only on it and on the movable tokens before it."""

    def __init__(self, shape: Shape, zeta: float, rms: float) -> None:
        super().__init__(zeta, rms)
        self.shape = shape
        self.inward = nn.Linear(shape.embedding_width, shape.width)
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                shape.width, HEADS, 2 * shape.width, shape.dropout, batch_first=True, norm_first=True
            )
            for _ in range(shape.layers)
        )
        self.norm = nn.LayerNorm(shape.width)
        self.outward = nn.Linear(shape.width, shape.embedding_width)
        wide = shape.embedding_width
        self.straight = nn.Linear(wide, wide, bias=False) if shape.linear_path else None
        # Training starts from no shift at all.
        for weight in (*self.outward.parameters(), *(self.straight.parameters() if self.straight else ())):
            nn.init.zeros_(weight)

    def direction(self, embeddings: Tensor, movable: Tensor) -> Tensor:
        device, half = embeddings.device, self.shape.width // 2
        angles = movable.cumsum(1)[..., None] * 1e-4 ** (torch.arange(half, device=device) / half)
        states = self.inward(embeddings / self.rms) + torch.cat([angles.sin(), angles.cos()], -1) / 2
        columns = torch.arange(movable.shape[1], device=device)
        seen = (columns == columns[:, None]) | ((columns < columns[:, None]) & movable[:, None, :])
        for block in self.blocks:
            states = block(states, ~seen.repeat_interleave(HEADS, 0))
        straight = self.straight(embeddings / self.rms) if self.straight else 0
        return torch.tanh(self.outward(self.norm(states)) + straight)


def embedding_width(scorer: Scorer) -> int:
    return int(scorer.model.get_input_embeddings().weight.shape[1])


def save_generator(generator: Generator, folder: Path) -> None:
    with atomic_file(folder / _WEIGHTS_FILE) as scratch:
        save_file(generator.state_dict(), scratch)
    settings = {"zeta": generator.zeta, "rms": generator.rms, "shape": asdict(generator.shape)}
    write_record(folder / SETTINGS_FILE, settings)


def load_generator(folder: Path, scorer: Scorer) -> Generator:
    saved = read_record(folder / SETTINGS_FILE)
    try:
        generator = Generator(Shape(**saved["shape"]), saved["zeta"], saved["rms"])
        generator.load_state_dict(load_file(folder / _WEIGHTS_FILE))
    except (KeyError, TypeError, OSError, RuntimeError, SafetensorError) as error:
        raise UserError(f"the generator in {folder} is damaged: {first_line(error)[:200]}.") from error
    if generator.shape.embedding_width != embedding_width(scorer):
        raise UserError(
            f"the generator in {folder} is for embeddings {generator.shape.embedding_width} wide, and this "
            f"model's are {embedding_width(scorer)}. A generator suits only the model that it was trained on."
        )
    return generator.eval()
