"""Writing an answer to every item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch.utils.data import DataLoader

from leaklab.data.items import Item
from leaklab.models.generation import Answer, TextGenerator
from leaklab.models.prompting import Prompt
from leaklab.training.data import one_for_each
from leaklab.training.distributed import gathered, ranks_for
from leaklab.training.settings import Hardware
from leaklab.training.trainer import predict

_TOKENS_PER_BATCH = 8192


@dataclass(frozen=True)
class Generations:
    texts: list[str]
    cut_items: int
    finished: Sequence[bool]  # False where an answer ran out of tokens
    tokens: Sequence[tuple[int, ...]] = ()  # of each answer, with any that ended it


class Generate(LightningModule):
    """Fills `answers` by the items' positions, whatever order the batches come in."""

    def __init__(self, text_generator: TextGenerator, prompts: Sequence[Prompt]) -> None:
        super().__init__()
        self.text_generator = text_generator.eval()
        self.prompts = prompts
        self.answers: dict[int, Answer] = {}

    def on_predict_start(self) -> None:
        if self.global_rank:  # or ranks that were seeded alike would sample alike
            torch.manual_seed(int(torch.randint(2**31, ())) + self.global_rank)

    def predict_step(self, positions: list[int]) -> None:
        if positions:
            answers = self.text_generator([self.prompts[at] for at in positions])
            self.answers |= zip(positions, answers, strict=True)

    def on_predict_end(self) -> None:
        for answers in gathered(self.answers, self.trainer.world_size):
            self.answers |= answers


def _batches(prompts: Sequence[Prompt], new_tokens: int) -> list[list[int]]:
    waiting = sorted(range(len(prompts)), key=lambda at: -len(prompts[at].tokens))
    batches, start = [], 0
    while start < len(waiting):
        longest = len(prompts[waiting[start]].tokens) + new_tokens
        batches.append(waiting[start : start + max(_TOKENS_PER_BATCH // longest, 1)])
        start += len(batches[-1])
    return batches


def generate_answers(text_generator: TextGenerator, items: Sequence[Item], hardware: Hardware) -> Generations:
    return continue_prompts(text_generator, text_generator.encode(items), hardware)


def continue_prompts(
    text_generator: TextGenerator, prompts: Sequence[Prompt], hardware: Hardware
) -> Generations:
    answers = answers_to(text_generator, prompts, hardware)
    return Generations(
        [answer.text for answer in answers],
        sum(prompt.cut for prompt in prompts),
        [answer.finished for answer in answers],
        [answer.tokens for answer in answers],
    )


def answers_to(text_generator: TextGenerator, prompts: Sequence[Prompt], hardware: Hardware) -> list[Answer]:
    module = Generate(text_generator, prompts)
    batches: Any = one_for_each(_batches(prompts, text_generator.max_new_tokens), ranks_for(hardware))
    predict(module, DataLoader(batches, batch_size=None), hardware)
    return [module.answers[at] for at in range(len(prompts))]
