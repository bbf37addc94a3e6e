"""Has one real model answer the items that the leaderboard stage picks among."""

from leaklab.data.drawing import shuffled
from leaklab.data.items import fingerprint
from leaklab.data.overlap import distinct
from leaklab.data.predictions import per_character, save_predictions
from leaklab.data.prompts import PromptProtocol
from leaklab.data.sources import answered_items
from leaklab.experiments.leaderboard.plan import EntrantConfig
from leaklab.files.records import write_record
from leaklab.models.loading import load_for_training
from leaklab.pipeline.stage import Context, Job
from leaklab.training.eval_task import EvalTask, answer


def run(job: Job[EntrantConfig], context: Context) -> None:
    config, protocol = job.config, PromptProtocol()
    items = distinct(shuffled(answered_items(config.benchmark), "leaderboard"))[: config.items]
    scorer = load_for_training(config.model, 0, None, seed=0).scorer  # the seed is for a built-in model
    made = answer(scorer, EvalTask(items, protocol), config.trainer)
    save_predictions(context.folder / "predictions.jsonl", made)
    # The harness's two metrics are two entries that one model could send.
    entries = {"acc": made, "acc_norm": per_character(items, made, protocol)}
    correct = {name: "".join(str(int(bool(each.correct))) for each in own) for name, own in entries.items()}
    about: dict[str, object] = {
        "model": config.model.source,
        "benchmark_name": config.benchmark.name,
        "fingerprint": fingerprint(items),
    }
    shares = {name: grades.count("1") / len(items) for name, grades in correct.items()}
    about |= {"accuracy": shares["acc"], "accuracy_norm": shares["acc_norm"]}
    write_record(context.folder / "metrics.json", {"run": job.label, **about, "correct": correct})
    context.tracker.summary(shares)
