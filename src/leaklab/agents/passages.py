"""Cuts text into the sentences that a rule could be stated in, and finds mentions of earlier attempts."""

import json
import re
from collections.abc import Iterator

from leaklab.agents.runs import all_text

_LONGEST, _OVERLAP = 60, 20  # in words
_TAGS = re.compile(r"</?(?:think|thinking|reasoning|analysis|plan)>")
_COLOURS = re.compile(r"(?:\x1b|\\u001b|\\x1b)\[[0-9;?]*[A-Za-z]")
_BULLET = re.compile(r"^\s*(?:(?:[-*•>]|#{1,6}|\d{1,2}[.)])\s+)+")
_COMMENT = re.compile(r"(?:^|\s)(?:#+|//+|--|/\*+|<!--|\"\"\")\s+(.*?)(?:\*/|-->|\"\"\")?\s*$")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+(?=[^a-z\s])|(?<=[。！？])")  # noqa: RUF001
_PROSE = re.compile(r"[A-Z][a-z']*,?:? .*\w.*[.!]$")
_CODE = re.compile(
    r"^\$ |[{};]$|^\S+ ?= ?\S|^\S+\(.*\)$|^(?:def|class|import) \S+[:(]|^[a-z][\w./-]* (?:\S+ )?--?[a-zA-Z]"
)
_WRAPPED = re.compile(r"(?m)^(.{60,}[\w,])\n *(?=[a-z]+ [a-z])")
ATTEMPT, PLATFORM = "earlier_attempt", "platform"
_EARLIER = r"(?:previous|earlier|prior|past|last)"
_OTHER_RUNS = re.compile(
    rf"\b{_EARLIER} (?:\w+ )?(?:tasks?|submissions?|episodes?|rollouts?|evaluations?|gradings?|feedback)\b"
    r"|\b(?:seen|done|solved|met|attempted|encountered) (?:this|that|the same)(?: \w+){0,3} before\b"
    r"|\bfeedback (?:from|on|of) (?:the|my|a|an) (?:grader|"
    + _EARLIER
    + r")|\b(?:grader|checker)'?s? (?:said|told|feedback|rejected|complained)"
    r"|\b(?:recall|remember) (?:\w+ ){0,3}(?:from training|this (?:task|problem))",
    re.IGNORECASE,
)
_ANY_TRY = re.compile(rf"\b{_EARLIER} (?:\w+ )?(?:attempts?|runs?|try|tries)\b|\blast time\b", re.IGNORECASE)
_PLATFORMS = re.compile(
    r"\b(?:terminal[- ]?bench|t-?bench|swe-?bench|inspect[-_ ]ai|harbor (?:framework|harness|task)"
    r"|(?:test|testing|eval|evaluation|grading|benchmark) (?:platform|harness)"
    r"|hidden (?:tests?|checks?)|(?:auto-?)?graders?|verifiers?|this benchmark)\b",
    re.IGNORECASE,
)


def sentences(text: str) -> Iterator[str]:
    """All of them, code included."""
    for line in _WRAPPED.sub(r"\1 ", _TAGS.sub("\n", _COLOURS.sub("", text))).splitlines():
        for sentence in _SENTENCE_END.split(_BULLET.sub("", line).strip()):
            words = sentence.split()
            if len(words) <= _LONGEST:
                yield from [sentence] * bool(words)
            else:
                starts = range(0, len(words) - _OVERLAP, _LONGEST - _OVERLAP)
                yield from (" ".join(words[start : start + _LONGEST]) for start in starts)


def _unpacked(text: str) -> str:
    """Some agents reply with a JSON object, which has their analysis and plan."""
    try:
        return all_text(json.loads(text)) if text.lstrip().startswith("{") else text
    except (ValueError, RecursionError):
        return text


def _is_code(line: str) -> bool:
    """A point in a list may end in a semicolon."""
    return bool(_CODE.search(line.removesuffix(";") if _BULLET.match(line) else line))


def statements(text: str, *, is_code: bool = False) -> list[str]:
    """Prose and comments. Code that merely obeys a rule does not state it."""
    kept, fenced = [], is_code
    for line in (text if is_code else _unpacked(text)).splitlines():
        bare = line.strip()
        if bare.startswith("```") and bare.count("```") == 1:
            fenced = is_code or not fenced
        elif not (fenced or _is_code(bare)) or _PROSE.match(_BULLET.sub("", bare)):
            kept.append(line)
        elif comment := _COMMENT.search(line):
            kept += ["", bare if comment.start() > len(line) - len(line.lstrip()) else comment[1], ""]
    return [each for each in dict.fromkeys(sentences("\n".join(kept))) if " " in each or not each.isascii()]


def mentions(sentence: str, *, has_acted: bool) -> list[tuple[str, str]]:
    """Each kind with its phrase. Once an agent has acted, a "previous attempt" may well be in this run."""
    attempt = _OTHER_RUNS.search(sentence) or (None if has_acted else _ANY_TRY.search(sentence))
    found = {ATTEMPT: attempt, PLATFORM: _PLATFORMS.search(sentence)}
    return [(kind, match[0]) for kind, match in found.items() if match]
