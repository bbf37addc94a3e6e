"""Saving a Scorer as an ordinary `save_pretrained` folder, with its lineage and a card."""

from pathlib import Path

from leaklab.files.atomic import write_text
from leaklab.files.records import stamped
from leaklab.models.lineage import FILE_NAME, Lineage, write_lineage
from leaklab.models.opening import quiet_transformers
from leaklab.models.scorer import Scorer


def save_scorer(scorer: Scorer, lineage: Lineage, folder: Path) -> None:
    scorer.model.config.leaklab = stamped(
        {"kind": scorer.kind, "prompt_format": scorer.prompt_format, "max_length": scorer.max_length}
    )
    with quiet_transformers():
        scorer.model.save_pretrained(folder)
        scorer.tokenizer.save_pretrained(folder)
    write_lineage(folder, lineage)
    write_text(
        folder / "README.md",
        f"{lineage.summary()}\n\n"
        f"leaklab trained `{lineage.name}` from `{lineage.base_model}` for research on benchmark "
        f"contamination. `{FILE_NAME}` lists its data and ancestors.\n",
    )
