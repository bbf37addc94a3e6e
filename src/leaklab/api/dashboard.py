"""Publish the W&B dashboard."""

from typing import Any

from leaklab.files.errors import UserError, first_line
from leaklab.report.dashboard import build_workspace, panel_name


def dashboard(entity: str, *, project: str = "leaklab", dry_run: bool = False) -> dict[str, Any]:
    """Save leaklab's workspace in a W&B project.

    Args:
        entity: your W&B user or team.
        project: the project that the runs are logged to.
        dry_run: only list the panels, which needs no account and no network.

    Returns:
        `sections`, the names of each one's panels, and the saved view's `url`, which is None in a dry run.
    """
    workspace = build_workspace(entity, project)
    sections = {section.name: [*map(panel_name, section.panels)] for section in workspace.sections}
    if dry_run:
        return {"sections": sections, "url": None}
    try:
        return {"sections": sections, "url": workspace.save().url}
    except Exception as error:  # the client passes on login, network and GraphQL errors alike
        raise UserError(
            f"cannot publish to {entity}/{project}: {first_line(error)}. Check `wandb login` and the network."
        ) from error
