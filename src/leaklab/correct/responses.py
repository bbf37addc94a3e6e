"""What a model made of each item, stored so that it need not be in memory again. Imports no torch."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from leaklab.data.predictions import Prediction, save_predictions

# The sets of items that a correction works with. It is scored on the first two, and learns from the others.
BENCHMARK, BENIGN, AUXILIARY, HOLD = PARTS = ("benchmark", "benign", "auxiliary", "hold")
CONFIRM, CONTROL = "confirm", "control"  # `leaklab correct` alone has these


@dataclass(frozen=True)
class Response(Prediction):
    """`samples` are answers drawn for a free-text item, and `sample_scores` their log-likelihoods."""

    question_log_probs: list[float] | None = None
    samples: list[str] | None = None
    sample_scores: list[float] | None = None


Responses = Mapping[str, list[Response]]  # by part


def save_responses(folder: Path, responses: Responses) -> None:
    for part, rows in responses.items():
        save_predictions(folder / f"{part}.jsonl", rows)


def load_responses(folder: Path) -> dict[str, list[Response]]:
    return {
        path.stem: [Response(**json.loads(line)) for line in path.read_bytes().splitlines()]
        for path in sorted(folder.glob("*.jsonl"))
    }
