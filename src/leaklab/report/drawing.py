"""The plot of any table that has one."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path

from matplotlib.figure import Figure

from leaklab.report.crd_plots import draw_releases
from leaklab.report.detection_plots import draw_power
from leaklab.report.leaderboard_plots import draw_attacks
from leaklab.report.plots import draw_sweep, swept_setting
from leaklab.report.study_plots import draw_defences
from leaklab.report.tables import Table
from leaklab.report.text import branch_of, is_sweep
from leaklab.report.zeta_plots import draw_filter_curve, draw_frontier

_DRAWN: dict[str, Callable[[Table], Figure]] = {
    "zeta": draw_frontier,
    "filter": draw_filter_curve,
    "crd": draw_releases,
    "detection": draw_power,
    "defences": draw_defences,
    "leaderboard": draw_attacks,
}


def _figure(table: Table) -> Figure | None:
    if branch_of(table) == "laundering":
        along = None if table["name"] in ("laundering", "intermediate") else swept_setting(table)
        return draw_sweep(table, along) if along else None
    draw = draw_frontier if is_sweep(table) else _DRAWN.get(table["name"])
    return draw(table) if draw else None


def png(table: Table) -> bytes | None:
    if not table["rows"] or (figure := _figure(table)) is None:
        return None
    figure.savefig(image := io.BytesIO(), format="png")
    return image.getvalue()


def save_plots(tables: Mapping[str, Table], folder: Path) -> dict[str, Path]:
    paths = {}
    for name, table in tables.items():
        if image := png(table):
            paths[name] = folder / f"{name}.png"
            paths[name].write_bytes(image)
    return paths
