"""DeconIEP: a trained, bounded shift of the prompt's embeddings."""

from dataclasses import dataclass

import torch

from leaklab.correct.case import Case
from leaklab.correct.generator import (
    HEADS,
    SETTINGS_FILE,
    Generator,
    Shape,
    embedding_width,
    load_generator,
    save_generator,
)
from leaklab.correct.grades import Mitigated
from leaklab.correct.perturbation import bound_for
from leaklab.correct.responses import AUXILIARY, HOLD
from leaklab.correct.steer import DeconIEP, targets_from
from leaklab.files.errors import UserError, require_within
from leaklab.training.fitting import fit, module_from


@dataclass(frozen=True)
class LearnedShift:
    """Pulls the suspect towards the reference on auxiliary items, and holds it still on `hold` items.

    A generator that the case's folder already holds is used as it is.
    """

    zeta: float | None
    zeta_rms: float
    auxiliary: int | None  # how many of the auxiliary items it learns from
    kl_weight: float
    ce_weight: float
    hold_weight: float
    steps: int
    batch_size: int
    lr: float
    layers: int
    width: int
    dropout: float

    def __post_init__(self) -> None:
        require_within(self, 1, None, "auxiliary", "steps", "batch_size", "layers", "width", whole=True)
        require_within(self, 0, None, "kl_weight", "ce_weight", "hold_weight", "lr")
        require_within(self, 0, 0.99, "dropout")
        if self.width % HEADS:
            raise UserError(f"width={self.width}, but it must be a multiple of {HEADS}")

    def __call__(self, case: Case) -> Mitigated:
        folder = case.folder / "generator"
        if not (folder / SETTINGS_FILE).exists():
            save_generator(self._trained(case), folder)
        mitigated = load_generator(folder, case.scorer).mitigate(case)
        mitigated.facts["auxiliary_items"] = len(case.tasks[AUXILIARY].items[: self.auxiliary])
        return mitigated

    def _trained(self, case: Case) -> Generator:
        scorer = case.scorer.eval()
        pulled = targets_from(scorer, case.tasks[AUXILIARY], case.reference[AUXILIARY])[: self.auxiliary]
        held = targets_from(scorer, case.tasks[HOLD], case.suspect[HOLD]) if self.hold_weight else []
        torch.manual_seed(case.seed)
        shape = Shape(embedding_width(scorer), self.width, self.layers, self.dropout)
        generator = Generator(shape, *bound_for(scorer, self.zeta, self.zeta_rms))
        with scorer.perturbed_by(generator):
            module = module_from(
                case.parts.module,
                DeconIEP,
                scorer,
                pulled,
                held,
                steps=self.steps,
                lr=self.lr,
                batch_size=self.batch_size,
                seed=case.seed,
                kl_weight=self.kl_weight,
                ce_weight=self.ce_weight,
                hold_weight=self.hold_weight,
            )
            fit(module, case.hardware, case.resume_folder, case.logger, case.parts)
        return generator
