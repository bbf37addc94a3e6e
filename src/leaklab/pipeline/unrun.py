"""The tables that a profile's folder lacks, each with the command that would make it."""

from collections.abc import Collection
from pathlib import Path

from leaklab.pipeline.branches import BRANCHES, HIDDEN_RULES, LEADERBOARD, STUDIES
from leaklab.pipeline.commands import repro_command
from leaklab.pipeline.job import read_job
from leaklab.pipeline.project import Params
from leaklab.report.table import sections


def unrun(made: Collection[str], outputs: Path | None) -> dict[str, str]:
    """The profile's own command if it plans the table, or else that of a profile that does."""
    commands = {}
    for branch in BRANCHES:
        path = outputs and outputs / "resolved" / f"{branch.tables_job}.yaml"
        own = read_job(path) if path and path.exists() else None
        for name in (table.name for table in sections()[branch.name].tables):
            is_planned = own and (own.config.tables.get(name) or branch in (LEADERBOARD, HIDDEN_RULES))
            if own and is_planned and not (outputs and (outputs / "tables" / f"{name}.json").exists()):
                commands[name] = own.command or repro_command(Params(own.profile), branch.last_stage)
            else:
                fuller = Params("studies" if branch == STUDIES else "cpu")
                commands[name] = repro_command(fuller, branch.last_stage)
    return {name: command for name, command in commands.items() if name not in made}
