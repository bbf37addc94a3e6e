"""PNG plots of the sweeps: ours with intervals, the paper's dashed, and the controls in grey."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from leaklab.report.cells import title
from leaklab.report.published import LINE_COLUMN, paper_line
from leaklab.report.tables import Row, Table

_AXIS_LABELS = {
    "alpha": "α, the weight of the teacher's scores",
    "generation": "Generation of the student",
    "size": "Items in the intermediate set",
}
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # Okabe and Ito's palette


def literal(text: str) -> str:
    """Matplotlib would set what stands between two dollar signs as a formula."""
    return text.replace("$", r"\$")


def _line_name(name: str, row: Row) -> str:
    """In a sweep, every other swept value also sets a line apart."""
    column = LINE_COLUMN[name]
    others = [each for each in row.get("swept", []) if each.partition("=")[0] not in (name, column)]
    return literal(" ".join([f"α = {row[column]:g}" if column == "alpha" else str(row[column]), *others]))


def _draw_line(axes: Axes, name: str, rows: Sequence[Row], label: str, colour: str) -> None:
    rows = sorted(rows, key=lambda row: row[name])
    along, scores = [row[name] for row in rows], [100 * row["accuracy"] for row in rows]
    errors = [[100 * abs(row["interval"][end] - row["accuracy"]) for row in rows] for end in (0, 1)]
    axes.plot(along, scores, color=colour, marker="o", label=f"{label}: leaked, 95%")
    axes.errorbar(along, scores, errors, fmt="none", color=colour, capsize=3)
    unleaked = [100 * row["control_accuracy"] for row in rows]
    axes.plot(along, unleaked, color=colour, marker="o", mfc="white", ls=":", label=f"{label}: unleaked")


def swept_setting(table: Table) -> str | None:
    """What a table's plot runs along: its own name, or else the first such setting that its students vary."""
    students = [row for row in table["rows"] if row["role"] == "student"]
    varied = (key for key in LINE_COLUMN if len({row[key] for row in students}) > 1)
    return table["name"] if table["name"] in LINE_COLUMN else next(varied, None)


def draw_sweep(table: Table, name: str) -> Figure:
    rows = table["rows"]
    figure = Figure(figsize=(8.5, 4.4), dpi=130, layout="constrained")
    axes, column = figure.subplots(), LINE_COLUMN[name]
    students = [row for row in rows if row["role"] == "student"]
    # With α = 0 the loss plays no part, so that model starts every line.
    shared = [row for row in rows if (name, row["role"]) == ("alpha", "alpha_zero")][:1]
    lines: dict[str, list[Row]] = {}
    for row in sorted(students, key=lambda row: row[column], reverse=name != "size"):
        lines.setdefault(_line_name(name, row), []).append(row)
    for index, (label, own) in enumerate(lines.items()):
        colour = COLOURS[index % len(COLOURS)]
        _draw_line(axes, name, shared + own, label, colour)
        if any(row["paper_row"] for row in rows) and (paper := paper_line(name, own[0][column])):
            scores = [100 * score for score in paper.values()]
            axes.plot(
                list(paper),
                scores,
                color=colour,
                ls="--",
                marker="x",
                alpha=0.5,
                label=f"{label}: paper, GPQA",
            )
    for role, label, style in (("alpha_zero", "α = 0", "-."), ("clean_teacher", "clean teacher", "-")):
        for row in [row for row in rows if row["role"] == role and row not in shared][:1]:
            axes.axhline(100 * row["accuracy"], color="0.45", ls=style, lw=1, label=f"control: {label}")
    axes.set(title=literal(title(table)), xlabel=_AXIS_LABELS[name], ylabel="Accuracy (%)", ylim=(0, 100))
    if name == "size":
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_locator=NullLocator())
    elif name == "generation":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    figure.legend(loc="outside right center", frameon=False, fontsize=9)
    return figure
