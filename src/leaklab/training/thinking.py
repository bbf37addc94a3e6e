"""Choices put to a chat model that thinks first: it finishes its thought, and they are scored after it."""

from collections.abc import Sequence

from leaklab.data.items import Item
from leaklab.data.predictions import Prediction, predict, unanswered
from leaklab.models.causal_scorer import CausalScorer
from leaklab.models.generation import ThoughtGenerator
from leaklab.models.grading import ANSWER_TOKENS
from leaklab.models.prompting import Prompt
from leaklab.models.scorer import Scorer
from leaklab.models.thoughts import THOUGHT_TAGS
from leaklab.training.generation import answers_to
from leaklab.training.scoring import score_encoded
from leaklab.training.settings import Hardware

_TAG_TOKENS = 8  # enough to spell an opening mark
_TRIED, _TRIED_IF_LIKELY = 2, 16
_LONGEST_PACKED = 4096  # a packed row's mask grows with the square of its length


def thinks_first(scorer: Scorer, items: Sequence[Item], hardware: Hardware) -> bool:
    """Whether it is asked in a chat, and starts with a thought on any of a few items."""
    if not (isinstance(scorer, CausalScorer) and scorer.prompter.protocol.chat):
        return False
    known = f"{scorer.tokenizer.chat_template}{scorer.tokenizer.get_added_vocab()}"
    count = _TRIED_IF_LIKELY if any(mark in known for mark in THOUGHT_TAGS) else _TRIED
    tried = items[:: max(len(items) // count, 1)][:count]
    prompts = [scorer.prompter.prompt(item, _TAG_TOKENS, to_write=True) for item in tried]
    return any(
        each.thought for each in answers_to(ThoughtGenerator(scorer, (), _TAG_TOKENS), prompts, hardware)
    )


def choose_after_thinking(
    scorer: Scorer, items: Sequence[Item], hardware: Hardware, tokens: int | None
) -> tuple[list[Prediction], int]:
    """With the count of cut items. `tokens` bounds the thinking, and None is room to finish."""
    assert isinstance(scorer, CausalScorer)
    prompter, reserved = scorer.prompter, tokens or min(ANSWER_TOKENS, scorer.max_length // 4)
    thinker = ThoughtGenerator(scorer, (), reserved, grows=tokens is None)
    asked = [prompter.prompt(item, reserved, to_write=True) for item in items]
    written, ready = answers_to(thinker, asked, hardware), {}
    for at, (item, prompt, answer) in enumerate(zip(items, asked, written, strict=True)):
        whole = prompter.after(prompt, answer.thought, item) if answer.thought else prompter.prompt(item)
        if not answer.is_thinking and whole.read <= scorer.max_length:
            ready[at] = whole
    scores = _scores(scorer, list(ready.values()), hardware) if ready else []
    made = dict(zip(ready, predict([items[at] for at in ready], scores), strict=True))
    predictions = [
        made.get(at) or unanswered(item, "cut_off", written[at].thought) for at, item in enumerate(items)
    ]
    return predictions, sum(prompt.cut for prompt in asked)


def _scores(scorer: CausalScorer, prompts: Sequence[Prompt], hardware: Hardware) -> list[list[float]]:
    packed = scorer.packed
    scorer.packed = packed and max(prompt.read for prompt in prompts) <= _LONGEST_PACKED
    try:
        return list(score_encoded(scorer, [*map(scorer.encode_prompt, prompts)], hardware).scores.tolist())
    finally:
        scorer.packed = packed
