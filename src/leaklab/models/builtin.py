"""Tiny models with random weights, built in memory, for runs that have no network."""

from pathlib import Path
from string import ascii_lowercase, digits, punctuation

import torch
import transformers
from safetensors.torch import save_model
from tokenizers.pre_tokenizers import ByteLevel

from leaklab.data.generated import WORDS
from leaklab.files.errors import UserError


def write_builtin(name: str, folder: Path) -> None:
    """Save the model as a folder, so that it loads the way any other does. Its weights never vary."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        if name == "bert":
            _write_bert(folder)
        elif name == "gpt2":
            _write_gpt2(folder)
        else:
            raise UserError(f"there is no built-in model {name!r}. Choose builtin:bert or builtin:gpt2.")


def _numbered(tokens: list[str]) -> dict[str, int]:
    return {token: index for index, token in enumerate(dict.fromkeys(tokens))}


def _write_model(config: transformers.PreTrainedConfig, folder: Path) -> None:
    """Not by `save_pretrained`, which writes nothing on any rank but the first."""
    model = transformers.AutoModel.from_config(config)
    model.config.architectures = [type(model).__name__]
    model.config.save_pretrained(folder)
    save_model(model, str(folder / "model.safetensors"), {"format": "pt"})


def _write_bert(folder: Path) -> None:
    characters = [*ascii_lowercase, *digits, *punctuation]
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary = _numbered([*special, *characters, *(f"##{sign}" for sign in characters), *WORDS])
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model("bert", vocab_size=len(vocabulary), **sizes)
    _write_model(config, folder)


def _write_gpt2(folder: Path) -> None:
    vocabulary = _numbered(["<|endoftext|>", *sorted(ByteLevel.alphabet())])
    transformers.GPT2Tokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    sizes = {"n_embd": 32, "n_layer": 2, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
    config = transformers.AutoConfig.for_model("gpt2", vocab_size=len(vocabulary), **sizes)
    _write_model(config, folder)
