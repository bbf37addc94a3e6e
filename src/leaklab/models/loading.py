"""Building a Scorer: a trained one to score with, or a pretrained one with a new head to train."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

from leaklab.files.errors import UserError, first_line
from leaklab.files.records import check_version
from leaklab.models.builtin import write_builtin
from leaklab.models.letter_scorer import LetterScorer
from leaklab.models.lineage import Lineage, read_lineage
from leaklab.models.locating import locate
from leaklab.models.pair_scorer import PairScorer
from leaklab.models.scorer import Scorer, position_limit
from leaklab.models.spec import BUILTIN_PREFIX, ModelSpec

_SCORERS: dict[str, tuple[type[Scorer], str]] = {
    PairScorer.kind: (PairScorer, "AutoModelForMultipleChoice"),
    LetterScorer.kind: (LetterScorer, "AutoModelForSequenceClassification"),
}
_LONGEST_DEFAULT_ROW = 2048


@dataclass(frozen=True)
class Loaded:
    scorer: Scorer
    revision: str | None
    lineage: Lineage | None


def load_trained(spec: ModelSpec, dtype: str = "float32") -> Loaded:
    """Refuses a model that lacks any weight: a random head would give scores that mean nothing."""
    return _load(spec, dtype, letters=None, dropout=None)


def load_for_training(spec: ModelSpec, letters: int, dropout: float | None, seed: int) -> Loaded:
    """`letters` is the most choices that any item will have. `seed` draws the new head."""
    torch.manual_seed(seed)
    return _load(spec, "float32", letters, dropout)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Its load reports warn of the very things that we ask for: a new head and dropped layers."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _load(spec: ModelSpec, dtype: str, letters: int | None, dropout: float | None) -> Loaded:
    with quiet_transformers(), tempfile.TemporaryDirectory() as scratch:
        folder, revision = Path(scratch), None
        if spec.source.startswith(BUILTIN_PREFIX):
            write_builtin(spec.source.removeprefix(BUILTIN_PREFIX), folder)
        else:
            folder, revision = locate(spec)
        try:
            scorer = _build(folder, spec, dtype, letters, dropout)
        except UserError:
            raise
        except Exception as error:  # damaged folders raise many types, some of them bare Exceptions
            if "trust_remote_code" in str(error):
                raise UserError(
                    f"{spec.source} needs its own code to run. If you trust it, pass --trust-remote-code "
                    "(in a config: trust_remote_code: true)."
                ) from error
            raise UserError(f"cannot load {spec.source}: {first_line(error)}.") from error
        return Loaded(scorer, revision, read_lineage(folder))


def _build(folder: Path, spec: ModelSpec, dtype: str, letters: int | None, dropout: float | None) -> Scorer:
    trust = spec.trust_remote_code
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=trust)
    saved = getattr(config, "leaklab", {})
    if saved:
        check_version(saved, folder / "config.json")
    kind = spec.kind or saved.get("kind") or _kind_of(config, spec, training=letters is not None)
    if kind not in _SCORERS:
        raise UserError(f"{spec.source} is a scorer of unknown kind {kind!r}.")
    _reshape(config, spec, dropout)
    if letters is not None and kind == LetterScorer.kind:
        config.num_labels = letters
    scorer_class, auto_class = _SCORERS[kind]
    model, report = getattr(transformers, auto_class).from_pretrained(
        folder,
        config=config,
        dtype=getattr(torch, dtype),
        use_safetensors=None if spec.allow_pickle else True,
        trust_remote_code=trust,
        output_loading_info=True,
    )
    if kind == LetterScorer.kind and not hasattr(model, "score"):
        raise UserError(f"kind=letters is for decoders such as GPT-2. For {spec.source}, use kind=pair.")
    missing = sorted(report["missing_keys"])
    if letters is not None:
        missing = [key for key in missing if key.startswith(model.base_model_prefix) and "pooler" not in key]
    if missing:
        raise UserError(f"{spec.source} lacks {len(missing)} of the weights it needs, such as {missing[0]}.")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=trust)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"{spec.source} has no tokenizer files. Save the tokenizer beside the model.")
    limit = position_limit(model, tokenizer)
    max_length = spec.max_length or saved.get("max_length") or _LONGEST_DEFAULT_ROW
    return scorer_class(model, tokenizer, min(max_length, limit))


def _kind_of(config: Any, spec: ModelSpec, *, training: bool) -> str:
    from transformers.models.auto.modeling_auto import MODEL_FOR_MULTIPLE_CHOICE_MAPPING_NAMES

    is_encoder = config.model_type in MODEL_FOR_MULTIPLE_CHOICE_MAPPING_NAMES
    if training:
        return PairScorer.kind if is_encoder else LetterScorer.kind
    architecture = (config.architectures or [config.model_type])[0]
    if architecture.endswith("ForMultipleChoice"):
        return PairScorer.kind
    if architecture.endswith("ForSequenceClassification") and not is_encoder:
        return LetterScorer.kind
    raise UserError(
        f"{spec.source} is a {architecture}, which has no trained head for choices. leaklab scores "
        "...ForMultipleChoice encoders and ...ForSequenceClassification decoders."
    )


def _reshape(config: Any, spec: ModelSpec, dropout: float | None) -> None:
    if spec.layers is not None:
        if spec.layers > config.num_hidden_layers:
            raise UserError(f"layers={spec.layers}, but {spec.source} has only {config.num_hidden_layers}.")
        config.num_hidden_layers = spec.layers
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: spec.layers]
    if dropout is not None:
        for name, value in config.to_dict().items():
            if ("dropout" in name or name.endswith("pdrop")) and isinstance(value, float):
                setattr(config, name, dropout)
