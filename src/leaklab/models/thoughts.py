"""Where the thinking of a local model starts and ends, in the tags of each family of reasoning models."""

from dataclasses import dataclass

THOUGHT_TAGS = {
    "<think>": "</think>",
    "[THINK]": "[/THINK]",  # Magistral
    "<seed:think>": "</seed:think>",
    "<|channel|>": "<|channel|>final<|message|>",  # gpt-oss, which names a channel even for its answer
}


@dataclass(frozen=True)
class Split:
    """`thought` is as written, with its tags and the white space after it."""

    thought: str
    rest: str
    is_open: bool


def open_tag(prompt: str) -> str:
    """The tag of a thought that the prompt has opened for the model, as R1's template does."""
    return next((tag for tag in THOUGHT_TAGS if prompt.rstrip().endswith(tag)), "")


def may_open_thought(written: str) -> bool:
    return any(tag.startswith(written.lstrip()) for tag in THOUGHT_TAGS)


def split_thought(written: str, opened: str) -> Split | None:
    """None if the model does not think first. `written` must keep its special tokens."""
    tag = opened or next((tag for tag in THOUGHT_TAGS if written.lstrip().startswith(tag)), "")
    if not tag:
        return None
    _, closed, rest = written.partition(THOUGHT_TAGS[tag])
    rest = rest.lstrip()
    return Split(written[: len(written) - len(rest)], rest, not closed)


def words_of(thought: str) -> str:
    for opening, closing in THOUGHT_TAGS.items():
        thought = thought.partition(closing)[0].removesuffix("<|start|>assistant")
        thought = thought.replace(f"{opening}analysis", "", opening == "<|channel|>").replace(opening, "", 1)
    return thought
