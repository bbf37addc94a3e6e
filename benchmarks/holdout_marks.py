"""Whether an open holdout shows that it was trained on, with real items and small real models.

    python benchmarks/holdout_marks.py [--holdouts 5] [--epochs 3 10] [--model pythia_14m] [--json]

Each trial takes 600 MMLU science items, creates a holdout with --open, fine-tunes the model on public/, and
audits it with the key alone and with the controls too. The control model is tuned as long on 400 other items
of the same subjects. It is then audited against many more holdouts, each with a key of its own.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from leaklab import api
from leaklab.data.drawing import shuffled
from leaklab.data.items import Item, fingerprint, save_items
from leaklab.data.overlap import distinct
from leaklab.data.reading import read_benchmark
from leaklab.data.sources import load_source
from leaklab.files.records import stamped
from leaklab.models.lineage import Lineage, TrainingSet
from leaklab.models.loading import load_for_training
from leaklab.models.saving import save_scorer
from leaklab.pipeline.composing import named_model, named_source
from leaklab.pipeline.project import conf_folder
from leaklab.training.fine_tune import FineTune
from leaklab.training.fitting import fit
from leaklab.training.process import tune_process
from leaklab.training.settings import Hardware, Optimisation

ITEMS, OTHER_ITEMS = 600, 400


def tuned(name: str, items: list[Item], epochs: int, seed: int, folder: Path) -> Path:
    """With the settings of the pipeline's teacher. Its lineage does not say that it saw a benchmark."""
    spec, settings = (
        named_model(conf_folder(), name),
        Optimisation(epochs, 5e-4, 16, 0.01, 0.05, 1.0, 0.1),
    )
    scorer = load_for_training(spec, 4, settings.dropout, seed).scorer
    fit(FineTune(scorer, items, settings, seed, {}), Hardware(), folder / "resume")
    seen = TrainingSet("items", fingerprint(items), len(items), False)
    save_scorer(scorer, Lineage("suspect", spec.source, None, 0, seen, []), folder / "model")
    return folder / "model"


def audited(model: Path, holdout: Path) -> dict[str, Any]:
    key, controls = holdout / "private/key.json", holdout / "private/controls.jsonl"
    alone = api.audit(model, holdout / "public", key=key)
    both = api.audit(model, holdout / "public", key=key, control=controls)
    return {
        "by_key": alone.verdict == "flagged",
        "with_controls": both.verdict == "flagged",
        "marks_hit": next(check["value"] for check in alone.checks if check["check"] == "marks"),
        "inflation": both.inflation,
    }


def summed(about: dict[str, Any], audits: list[dict[str, Any]]) -> dict[str, Any]:
    sized = [each["inflation"] for each in audits if each["inflation"] is not None]
    return about | {
        "holdouts": len(audits),
        "flagged_by_key": sum(each["by_key"] for each in audits),
        "flagged_with_controls": sum(each["with_controls"] for each in audits),
        "marks_hit": sum(each["marks_hit"] for each in audits) / len(audits),
        "inflation": sum(sized) / len(sized) if sized else None,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="bert_tiny", help="a name in conf/model/")
    parser.add_argument("--epochs", type=int, nargs="+", default=[3, 10])
    parser.add_argument("--holdouts", type=int, default=5, help="for each number of epochs")
    parser.add_argument(
        "--honest", type=int, default=40, help="holdouts that the control model is audited on"
    )
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    tune_process()
    pool = distinct(shuffled(load_source(named_source(conf_folder(), "mmlu_science")).items, "holdout"))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        save_items(root / "exam.jsonl", pool[:ITEMS])
        holdouts = [root / f"holdout_{seed}" for seed in range(max(args.holdouts, args.honest))]
        for seed, holdout in enumerate(holdouts):
            api.holdout_create(holdout, root / "exam.jsonl", open=True, seed=seed)
        for epochs in args.epochs:
            audits = []
            for seed, holdout in enumerate(holdouts[: args.holdouts]):
                published = read_benchmark(holdout / "public").items
                model = tuned(args.model, published, epochs, seed, root / f"{epochs}_{seed}")
                audits.append(audited(model, holdout))
            rows.append(summed({"model": args.model, "trained_on": "public", "epochs": epochs}, audits))
        control = tuned(args.model, pool[ITEMS:][:OTHER_ITEMS], max(args.epochs), 0, root / "control")
        about = {"model": args.model, "trained_on": "other items", "epochs": max(args.epochs)}
        rows.append(summed(about, [audited(control, holdout) for holdout in holdouts[: args.honest]]))
    lines = ["  ".join(f"{key}={value}" for key, value in row.items()) for row in rows]
    print(json.dumps(stamped({"rows": rows}), indent=2) if args.json else "\n".join(lines))


if __name__ == "__main__":
    main()
