"""Writing an answer to every item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytorch_lightning import LightningModule
from torch.utils.data import DataLoader

from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.generation import Answer, TextGenerator
from leaklab.models.prompting import Prompt
from leaklab.training.ranks import everyones, own_batches
from leaklab.training.settings import Hardware
from leaklab.training.team import predict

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
        self._refusal: UserError | None = None

    def predict_dataloader(self) -> DataLoader[Any]:
        waiting = sorted(range(len(self.prompts)), key=lambda at: -len(self.prompts[at].tokens))
        batches: Any = []
        start = 0
        while start < len(waiting):
            longest = len(self.prompts[waiting[start]].tokens) + self.text_generator.max_new_tokens
            batches.append(waiting[start : start + max(_TOKENS_PER_BATCH // longest, 1)])
            start += len(batches[-1])
        batches = own_batches(batches)
        return DataLoader(batches, batch_size=None)

    def predict_step(self, positions: list[int]) -> None:
        if not positions or self._refusal:
            return
        try:
            self.answers |= zip(
                positions, self.text_generator([self.prompts[at] for at in positions]), strict=True
            )
        except UserError as error:
            self._refusal = error  # raised at the end, or the other processes would wait for this one

    def on_predict_end(self) -> None:
        answers, refusals = zip(*everyones((self.answers, self._refusal)), strict=True)
        for refusal in filter(None, refusals):
            raise refusal
        self.answers = {at: answer for some in answers for at, answer in some.items()}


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
    predict(module, hardware)
    return [module.answers[at] for at in range(len(prompts))]
