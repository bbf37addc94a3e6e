"""Merging a peft adapter, such as LoRA, into its base model."""

import warnings
from pathlib import Path

from leaklab.files.errors import UserError
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.locating import adapter_base, locate
from leaklab.models.opening import open_tokenizer
from leaklab.models.scorer import Scorer
from leaklab.models.spec import ModelSpec


def locate_base(base: ModelSpec, adapter: ModelSpec) -> tuple[Path, str | None]:
    try:
        folder, revision = locate(base)
    except UserError as error:
        raise UserError(f"the adapter {adapter.source} needs its base model, but {error}") from error
    if adapter_base(folder, base) is not None:
        raise UserError(
            f"the base of {adapter.source}, {base.source}, is an adapter too. Merge that one first."
        )
    return folder, revision


def with_adapter(base: Scorer, folder: Path, spec: ModelSpec) -> CausalScorer:
    """The adapter's own tokenizer wins, as fine-tuning often adds tokens or a chat template."""
    from peft import PeftModel

    tokenizer = (
        open_tokenizer(folder, spec) if (folder / "tokenizer_config.json").exists() else base.tokenizer
    )
    if len(tokenizer) > base.model.get_input_embeddings().num_embeddings:
        base.model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # peft only warns of these, and the score would then be the base model's.
        warnings.filterwarnings("error", "Found missing adapter keys")
        merged = PeftModel.from_pretrained(base.model, str(folder), torch_device="cpu").merge_and_unload()
    return CausalScorer(merged.requires_grad_(True), tokenizer, base.max_length)
