"""The W&B workspace: a section of panels for each branch of the pipeline."""

from typing import Any

from leaklab.report.openings import HEADINGS
from leaklab.report.text import TITLES
from leaklab.training.tracking import import_wandb

_PLOTS = {
    "laundering": ["alpha", "generation", "size"],
    "deconiep": ["zeta", "filter"],
    "crd": ["crd"],
    "detection": ["detection"],
    "studies": ["defences"],
    "leaderboard": ["leaderboard"],
}
_PINNED = ("profile", "stage", "sweep", "role", "alpha", "generation", "method", "zeta")


def _charts(panels: Any) -> dict[str, list[Any]]:
    def against(column: str, metric: str, title: str, **options: Any) -> Any:
        """A point for each run, so that sweeps add to it."""
        x, y = panels.Config(column), panels.SummaryMetric(metric)
        return panels.ScatterPlot(title=title, x=x, y=y, range_y=(0, 1), **options)

    def of_table(kind: str, table: str, title: str, **fields: str) -> Any:
        """A mark for each row, by one of the presets that `wandb.plot` uses."""
        return panels.CustomChart(
            query={"summaryTable": {"tableKey": f"tables/{table}"}},
            chart_name=f"wandb/{kind}/v0",
            chart_fields=fields,
            chart_strings={"title": title},
        )

    bud, rc = panels.SummaryMetric("bud"), panels.SummaryMetric("rc")
    return {
        "laundering": [
            against("alpha", "accuracy", "Leaked items against α"),
            against("alpha", "control_accuracy", "Unleaked items against α"),
            against("generation", "accuracy", "Leaked items against generation"),
            against("size", "accuracy", "Leaked items against intermediate size", log_x=True),
        ],
        "deconiep": [
            panels.ScatterPlot(title="The frontier: RC against BUD", x=bud, y=rc),
            against("zeta", "rc", "RC against ζ", log_x=True),
            against("zeta", "cosine", "Cosine against ζ", log_x=True),
        ],
        "crd": [
            of_table("scatter", "crd", "Agreement against size", x="bytes", y="agreement"),
            of_table(
                "scatter", "crd", "Agreement against tokens recovered", x="tokens_recovered", y="agreement"
            ),
        ],
        "detection": [
            of_table(
                "bar", "audit_power", "The audit's power against each leak", label="leak", value="power"
            ),
            of_table("scatter", "audit_power", "Power against inflation", x="inflation", y="power"),
        ],
    }


def build_workspace(entity: str, project: str) -> Any:
    """Needs no network; its `save()` does."""
    import_wandb()
    import wandb_workspaces.reports.v2 as panels
    import wandb_workspaces.workspaces as workspaces

    charts = _charts(panels)
    sections = {
        heading: [
            *charts.get(branch, []),
            *(panels.MediaBrowser(media_keys=[f"plots/{name}"]) for name in _PLOTS.get(branch, [])),
            *(panels.WeavePanelSummaryTable(table_name=f"tables/{name}") for name in TITLES[branch]),
        ]
        for branch, heading in HEADINGS.items()
    }
    sections["Training"] = [
        panels.LinePlot(title="Loss", x="trainer/global_step", y=["train/loss"]),
        panels.LinePlot(title="Accuracy by epoch", x="epoch", y=["curve/benchmark", "curve/control"]),
    ]
    pinned = [*(f"config:{key}" for key in _PINNED), "summary:accuracy"]
    return workspaces.Workspace(
        name="leaklab",
        entity=entity,
        project=project,
        sections=[
            workspaces.Section(name=name, panels=shown, is_open=True) for name, shown in sections.items()
        ],
        runset_settings=workspaces.RunsetSettings(pinned_columns=pinned),
    )


def panel_name(panel: Any) -> str:
    title = getattr(panel, "title", None) or getattr(panel, "chart_strings", {}).get("title")
    return str(title or getattr(panel, "table_name", None) or panel.media_keys[0])
