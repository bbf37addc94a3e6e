"""Prompts for causal models, worded as lm-evaluation-harness words them so that scores can be compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from string import ascii_uppercase

from leaklab.data.items import Item

FORMATS = {
    "cloze": "{context}\nQuestion: {question}\nAnswer: {choice}",
    "letter": "{context}\n{question}\nA. {choice}\nB. {choice}\nAnswer: {letter}",
    "turns": "{context}\n{question}{end of text} {choice}",
    "bare": "{context}\n{question}{choice}",
}

Message = dict[str, str]


def format_for(wanted: str, item: Item) -> str:
    """A format that suits only the other kind of item gives way to cloze."""
    return "cloze" if wanted == ("bare" if item.choices else "letter") else wanted


@dataclass(frozen=True)
class PromptProtocol:
    """How items are put to a model. `examples` has each subject's worked examples; None is any other's."""

    format: str = "cloze"
    instruction: str | None = None
    chat: bool = False
    examples: Mapping[str | None, Sequence[Item]] = field(default_factory=dict)
    today: date | None = None  # what a chat template takes the date to be, if not the real one

    def examples_for(self, item: Item) -> Sequence[Item]:
        return self.examples.get(item.subject) or self.examples.get(None, ())

    def question(self, item: Item) -> str:
        passage = f"{item.context}\n" if item.context else ""
        if self.format == "cloze":
            return f"{passage}Question: {item.question}\nAnswer:"
        if self.format != "letter":
            return passage + item.question
        pairs = zip(ascii_uppercase, item.choices, strict=False)
        listed = "".join(f"{letter}. {choice}\n" for letter, choice in pairs)
        return f"{passage}{item.question}\n{listed}Answer:"

    def answers(self, item: Item) -> Sequence[str]:
        """What the model would say to pick each choice."""
        return ascii_uppercase[: len(item.choices)] if self.format == "letter" else item.choices

    def messages(self, item: Item, examples: Sequence[Item]) -> list[Message]:
        messages = []
        if self.instruction:
            subject = (item.subject or "").replace("_", " ")
            messages.append({"role": "system", "content": self.instruction.replace("{subject}", subject)})
        for example in examples:
            answer = example.answer
            said = self.answers(example)[answer] if isinstance(answer, int) else str(answer)
            messages.append({"role": "user", "content": self.question(example)})
            messages.append({"role": "assistant", "content": said})
        return [*messages, {"role": "user", "content": self.question(item)}]


def plain_text(messages: Sequence[Message], space: str) -> str:
    """The conversation as one text, for a model that is not given its chat template."""
    *earlier, last = messages
    ends = {"system": "\n\n", "user": space, "assistant": "\n\n"}
    return "".join(message["content"] + ends[message["role"]] for message in earlier) + last["content"]
