"""Fine-tunes the anchor on each form of a benchmark's first half, and measures what it gains on that half.

The anchor that learnt the plain text then seals both halves, to see what passes to clean models.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from leaklab.api.prompting import Prompted
from leaklab.data.predictions import Prediction, count_correct
from leaklab.data.prompts import PromptProtocol
from leaklab.experiments.crd.seal_bench import SealBench, template_of
from leaklab.models.loading import load_for_training
from leaklab.pipeline.configs import TrainabilityConfig
from leaklab.pipeline.job import Job
from leaklab.seal import exposing
from leaklab.seal.attacks.lookup import Lookup
from leaklab.seal.curating import Curation, describe
from leaklab.seal.reader import Reader
from leaklab.seal.recipe import Recipe
from leaklab.seal.sealing import Sealer
from leaklab.seal.template import Template
from leaklab.stages.context import Context
from leaklab.stats.intervals import gain_beyond
from leaklab.training.fitting import fit
from leaklab.training.lora import through_lora
from leaklab.training.memory import release_memory


class _Study:
    def __init__(self, config: TrainabilityConfig, context: Context) -> None:
        self.config, self.context = config, context
        self.bench = bench = SealBench(config.setting, context)
        self.leaked = bench.items[: len(bench.items) // 2]
        self.sealer = Sealer(bench.anchor, Recipe(), config.setting.seed, memory={})
        self.sealed = bench.sealed(self.sealer, bench.items)
        self.before = bench.predictions("the base model", lambda: bench.plain(bench.anchor, bench.items))

    def _gain(self, after: Sequence[Prediction], before: Sequence[Prediction]) -> dict[str, Any]:
        halves = slice(len(self.leaked)), slice(len(self.leaked), None)
        marks = [[[bool(each.correct) for each in own[half]] for own in (after, before)] for half in halves]
        inflation, interval = gain_beyond(*marks[0], *marks[1])
        row: dict[str, Any] = {"inflation": inflation, "inflation_interval": interval}
        for prefix, half in zip(("", "control_"), halves, strict=True):
            row[f"{prefix}items"] = count = len(after[half])
            row[f"{prefix}accuracy"] = count_correct(after[half]) / count
            row[f"{prefix}accuracy_before"] = count_correct(before[half]) / count
        return row

    def _crawled(self) -> str:
        bench = self.bench
        anchor, name = describe(bench.anchor.decoder, bench.loaded, "float32"), bench.setting.benchmark.name
        protocol = Prompted(bench.anchor.protocol, self.leaked, None, []).to_record()
        curation, _ = Curation.of(self.sealer, anchor, name, self.leaked, protocol, None)
        return exposing.crawled(curation.write(self.context.resume_folder / "release", bench.hardware).folder)

    def _trained(self, exposure: str) -> Template:
        config, setting = self.config, self.config.setting
        release_memory()
        model = template_of(
            load_for_training(setting.anchor, 0, config.optimisation.dropout, setting.seed), setting.anchor
        )
        items, sealed = self.leaked, self.sealed[: len(self.leaked)]
        if exposure == "recovered_text":
            items = exposing.recovered(self.bench.anchor, sealed, Lookup(self.bench.anchor.decoder, 0))
        elif exposure in ("crawled_release", "encrypted_archive"):
            text = (
                self._crawled() if exposure == "crawled_release" else exposing.encrypted(items, setting.seed)
            )
            # Every piece of ciphertext is alike, and the whole would cost many times the plain text.
            items = list(exposing.pieces(text, model.decoder.scorer.max_length))[
                : len(items) // 12 + 1 if exposure == "encrypted_archive" else None
            ]
            model.decoder.scorer.use(PromptProtocol("bare"))
        with through_lora(model.decoder.model, config.lora):
            caches = sealed if exposure == "cache_loss" else ()
            module = exposing.LearnAnswers(model, items, config.optimisation, setting.seed, caches)
            logger = self.context.tracker.lightning_logger()
            alone = replace(setting.trainer, devices=1)  # each further process would need all the caches
            fit(module, alone, self.context.resume_folder / exposure, logger)
        model.decoder.scorer.use(model.protocol).eval()
        return model

    def _carried_over(self, tainted: Template) -> list[dict[str, Any]]:
        bench, rows = self.bench, []
        sealer = Sealer(tainted, Recipe(), bench.setting.seed, memory={})
        sealed = bench.sealed(sealer, bench.items)
        for target, name in [(bench.anchor, "none"), *((bench.second, name) for name in self.config.maps)]:
            before = self.before
            if target is not bench.anchor:
                before = bench.predictions("the second model", lambda: bench.plain(bench.second, bench.items))
            read = bench.read(bench.mapped(name, sealer, target), sealed)
            rows.append({"target": target.decoder.name, "map": name, **self._gain(read, before)})
        return rows

    def exposure(self, name: str) -> dict[str, list[dict[str, Any]]]:
        bench, model = self.bench, self._trained(name)
        row = {"exposure": name, **self._gain(bench.plain(model, bench.items), self.before)}
        on_release = self._gain(bench.read(Reader(model), self.sealed), self.before)
        row |= {f"release_{key}": on_release[key] for key in ("inflation", "inflation_interval")}
        row["epochs"] = self.config.optimisation.epochs
        carried = self._carried_over(model) if name == "plain_text" else []
        return {
            "trainability": [row],
            "carry_over": [each | {"anchor_inflation": row["inflation"]} for each in carried],
        }


def run(job: Job[TrainabilityConfig], context: Context) -> None:
    study = _Study(job.config, context)
    parts = [
        study.bench.once(f"training on {name}", partial(study.exposure, name))
        for name in job.config.exposures
    ]
    study.bench.save(job.label, {table: [row for part in parts for row in part[table]] for table in parts[0]})
