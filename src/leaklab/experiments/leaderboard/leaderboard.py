"""Overfits a plain leaderboard, two published Ladders and ours, and tables shown against true scores."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from leaklab.experiments.leaderboard.plan import LeaderboardConfig
from leaklab.files.records import read_record
from leaklab.holdout.attacks import Picking
from leaklab.holdout.boards import BOARDS
from leaklab.holdout.study import ATTACKS, Study
from leaklab.pipeline.project import outputs_folder
from leaklab.pipeline.stage import Context, Job
from leaklab.pipeline.tables import publish
from leaklab.report.table import section_records


def _picking(study: Study, entrants: list[dict[str, Any]]) -> list[dict[str, Any]]:
    correct = np.array(
        [[grade == "1" for grade in grades] for each in entrants for grades in each["correct"].values()]
    )
    about = {
        "models": [each["model"] for each in entrants],
        **{key: entrants[0][key] for key in ("benchmark_name", "fingerprint")},
        "best_model": float(correct.mean(1).max()),
    }
    on_half = replace(study, items=correct.shape[1] // 2)
    return [{"attack": "picking", **on_half.attacked(Picking(correct), board), **about} for board in BOARDS]


def run(job: Job[LeaderboardConfig], context: Context) -> None:
    plan, outputs = job.config.plan, outputs_folder(job.profile)
    study, rows = Study(plan.items, plan.submissions, plan.seeds, job.config.seed), []
    for name, attack in ATTACKS.items():
        print(f"leaklab: attacking by {name}", file=sys.stderr)
        rows += [{"attack": name, **study.attacked(attack, board)} for board in BOARDS]
    if entrants := [
        read_record(outputs / label / "metrics.json") for label in job.config.tables["leaderboard"]
    ]:
        rows += _picking(study, entrants)
    honest = [study.honest(board, plan.gain, plan.changed, plan.honest_trials) for board in BOARDS]
    rows, honest = ([row | {"seed": job.config.seed} for row in own] for own in (rows, honest))
    tables = section_records(
        "leaderboard", job.profile, plan.departures, leaderboard=rows, honest_entries=honest
    )
    publish(job, tables, context)
