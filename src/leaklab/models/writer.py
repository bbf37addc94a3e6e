"""A causal model that writes free-text answers, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import StoppingCriteriaList

from leaklab.data.items import Item
from leaklab.files.errors import UserError
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.opening import quiet_transformers
from leaklab.models.prompting import Prompt


@dataclass(frozen=True)
class Answer:
    text: str
    finished: bool  # False if it ran into `max_new_tokens`


class Writer(nn.Module):
    """Decodes greedily, under the scorer's protocol, until the model ends or writes one of `stops`."""

    def __init__(self, scorer: CausalScorer, stops: Sequence[str], max_new_tokens: int) -> None:
        super().__init__()
        if max_new_tokens >= scorer.max_length:
            raise UserError(
                f"--max-new-tokens {max_new_tokens} leaves no room for a question in {scorer.max_length}."
            )
        self.scorer = scorer
        self.stops = stops
        self.max_new_tokens = max_new_tokens
        own = scorer.model.generation_config.eos_token_id
        ends = [*(own if isinstance(own, list) else [own]), scorer.tokenizer.eos_token_id]
        self._ends = sorted({token for token in ends if token is not None})

    def encode(self, items: Sequence[Item]) -> list[Prompt]:
        return [self.scorer.prompter.prompt(item, self.max_new_tokens) for item in items]

    def forward(self, prompts: Sequence[Prompt]) -> list[Answer]:
        model, pad, longest = self.scorer.model, self.scorer.pad_id, max(len(each.tokens) for each in prompts)
        rows = [[pad] * (longest - len(each.tokens)) + each.tokens for each in prompts]
        real = [[0] * (longest - len(each.tokens)) + [1] * len(each.tokens) for each in prompts]
        answers = [Answer("", False)] * len(prompts)

        def is_done(written: Tensor, *_: object, **__: object) -> Tensor:
            for row, tokens in enumerate(written[:, longest:].tolist()):
                if not answers[row].finished:
                    answers[row] = self._answer(tokens)
            return torch.tensor([answer.finished for answer in answers], device=written.device)

        with quiet_transformers():
            model.generate(
                input_ids=torch.tensor(rows, device=model.device),
                attention_mask=torch.tensor(real, device=model.device),
                max_new_tokens=self.max_new_tokens,
                do_sample=False,
                num_beams=1,
                num_return_sequences=1,
                use_cache=True,
                pad_token_id=pad,
                eos_token_id=self._ends or None,
                stopping_criteria=StoppingCriteriaList([is_done]),
            )
        return answers

    def _answer(self, tokens: list[int]) -> Answer:
        ended = tokens[-1] in self._ends
        text = self.scorer.tokenizer.decode(tokens[:-1] if ended else tokens, skip_special_tokens=True)
        stopped = [text.index(stop) for stop in self.stops if stop in text]
        return Answer(text[: min(stopped, default=None)], ended or bool(stopped))
