"""Seals a benchmark by each recipe, then scores it, attacks it and has a second model read it."""

import shutil
from dataclasses import asdict
from functools import partial
from typing import Any

from leaklab.api.prompting import Prompted
from leaklab.api.release_answers import answers_from
from leaklab.data.predictions import Prediction
from leaklab.experiments.crd.seal_bench import SealBench
from leaklab.pipeline.configs import SealConfig
from leaklab.pipeline.job import Job
from leaklab.seal.curating import Curation, describe
from leaklab.seal.probing import probe_release
from leaklab.seal.reader import Reader, no_question
from leaklab.seal.recipe import Recipe
from leaklab.seal.release import Release
from leaklab.seal.retention import agreement, disputed, second_opinion
from leaklab.seal.sealed import Sealed
from leaklab.seal.sealing import Sealer
from leaklab.stages.context import Context


class _Study:
    def __init__(self, config: SealConfig, context: Context) -> None:
        self.config, self.context = config, context
        self.bench = bench = SealBench(config.setting, context)
        self.sealer = Sealer(bench.anchor, Recipe(), config.setting.seed, memory={})
        self.anchor = describe(bench.anchor.decoder, bench.loaded, "float32")
        self.plain = bench.predictions("plain text", lambda: bench.plain(bench.anchor, bench.items))
        judged = bench.items[: config.judged]
        self.own = (
            bench.predictions("the second model", lambda: bench.plain(bench.second, judged)) if judged else []
        )
        self.disputed = disputed(self.own, self.plain[: len(self.own)])

    def curation(self, recipe: Recipe) -> Curation:
        bench = self.bench
        protocol = Prompted(bench.anchor.protocol, bench.items, None, []).to_record()
        name = self.config.setting.benchmark.name
        return Curation.of(self.sealer.by(recipe), self.anchor, name, bench.items, protocol, None)[0]

    def _second_opinion(self, read: list[Prediction]) -> dict[str, Any]:
        return second_opinion(read, *([each[at] for at in self.disputed] for each in (self.own, self.plain)))

    def _disputed_in(self, release: Release) -> list[Sealed]:
        return [
            sealed
            for part in release.parts(len(self.own))
            for at, sealed in zip(part[1], release.load(part), strict=True)
            if at in self.disputed
        ]

    def variant(self, name: str, recipe: Recipe) -> dict[str, Any]:
        bench, config, curation = self.bench, self.config, self.curation(recipe)
        bench.unload_second()
        folder = self.context.resume_folder / f"release-{name.encode().hex()}"
        release, sealer = curation.write(folder, bench.hardware), curation.sealer
        read = answers_from(release, Reader(bench.anchor), None, bench.hardware).predictions
        found = probe_release(
            release, curation.asked, sealer, bench.public, bench.hardware, config.probed, config.sample
        )
        second = []
        if self.disputed:
            second = bench.read(
                bench.mapped(recipe.map_for("inputs"), sealer, bench.second), self._disputed_in(release)
            )
        shutil.rmtree(folder)
        sizes = {"bytes": release.manifest.bytes, "float16_bytes": release.manifest.float16_bytes}
        measured = agreement(read, self.plain) | found | self._second_opinion(second)
        return {"variant": name, "recipe": asdict(recipe), **sizes, **measured}

    def control(self, first: dict[str, Any]) -> dict[str, Any]:
        """No cache at all: what every column comes to when a release says nothing."""
        bench = self.bench
        empty = bench.sealed(self.sealer.by(Recipe(keep=0)), bench.items)
        read = bench.read(Reader(bench.anchor, no_question), empty)
        chosen = [empty[at] for at in self.disputed]
        second = bench.read(Reader(bench.second, no_question), chosen) if chosen else []
        guessing = {
            "tokens_recovered": first["guessed"],
            "best_attack": "guessing",
            "recovered_interval": None,
        }
        nothing: dict[str, Any] = {"variant": "no_question", "recipe": None, "bytes": 0, "attacks": {}}
        return first | nothing | guessing | agreement(read, self.plain) | self._second_opinion(second)


def run(job: Job[SealConfig], context: Context) -> None:
    study = _Study(job.config, context)
    bench, recipes = study.bench, job.config.recipes
    rows = [
        bench.once(f"the variant {name}", partial(study.variant, name, recipe))
        for name, recipe in recipes.items()
    ]
    rows.append(bench.once("no question", partial(study.control, rows[0])))
    study.curation(next(iter(recipes.values()))).write(context.folder / "release", bench.hardware)
    bench.save(job.label, {"crd": rows})
    context.tracker.summary({key: rows[0][key] for key in ("agreement", "tokens_recovered", "bytes")})
