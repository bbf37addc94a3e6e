"""The W&B workspace: a section of panels for each experiment, from the declarations of its tables."""

from collections.abc import Iterator
from typing import Any

from leaklab.report.table import Chart, Section, sections
from leaklab.training.tracking import import_wandb

_TRAINING_CURVES = {
    "Loss": ["loss"],
    "Loss terms": [
        "distillation",
        "cross_entropy",
        "kl",
        "hold",
        "choice_cross_entropy",
        "token_cross_entropy",
    ],
    "Learning rate": ["lr"],
}


def _chart(panels: Any, chart: Chart, section: Section) -> Any:
    if chart.table:
        return panels.CustomChart(
            query={"summaryTable": {"tableKey": f"tables/{chart.table}"}},
            chart_name=f"wandb/{'bar' if chart.bar else 'scatter'}/v0",  # the presets that `wandb.plot` uses
            chart_fields={"label": chart.x, "value": chart.y} if chart.bar else {"x": chart.x, "y": chart.y},
            chart_strings={"title": chart.title},
        )
    x = panels.Config(chart.x) if chart.x in section.settings else panels.SummaryMetric(chart.x)
    return panels.ScatterPlot(title=chart.title, x=x, y=panels.SummaryMetric(chart.y), log_x=chart.log_x)


def _panels(panels: Any, section: Section) -> Iterator[Any]:
    curves = [
        Chart(f"{table.title}: {curve.y} against {curve.x}", curve.x, curve.y, table=table.name)
        for table in section.tables
        if (curve := table.curve)
    ]
    yield from (_chart(panels, chart, section) for chart in [*section.charts, *curves])
    for table in section.tables:
        if table.plot or table.curve:
            yield panels.MediaBrowser(media_keys=[f"plots/{table.name}"])
    yield from (panels.WeavePanelSummaryTable(table_name=f"tables/{table.name}") for table in section.tables)


def build_workspace(entity: str, project: str) -> Any:
    """Needs no network; its `save()` does."""
    import_wandb()
    import wandb_workspaces.reports.v2 as panels
    import wandb_workspaces.workspaces as workspaces

    shown = {section.heading: [*_panels(panels, section)] for section in sections().values()}
    shown["Training"] = [
        *(
            panels.LinePlot(title=title, x="trainer/global_step", y=[f"train/{key}" for key in keys])
            for title, keys in _TRAINING_CURVES.items()
        ),
        panels.LinePlot(title="Accuracy by epoch", x="epoch", y=["curve/benchmark", "curve/control"]),
    ]
    settings = ["profile", "stage", "sweep", *(key for each in sections().values() for key in each.settings)]
    pinned = [*(f"config:{key}" for key in dict.fromkeys(settings)), "summary:accuracy"]
    return workspaces.Workspace(
        name="leaklab",
        entity=entity,
        project=project,
        sections=[workspaces.Section(name=name, panels=own, is_open=True) for name, own in shown.items()],
        runset_settings=workspaces.RunsetSettings(pinned_columns=pinned),
    )


def panel_name(panel: Any) -> str:
    title = getattr(panel, "title", None) or getattr(panel, "chart_strings", {}).get("title")
    return str(title or getattr(panel, "table_name", None) or panel.media_keys[0])
