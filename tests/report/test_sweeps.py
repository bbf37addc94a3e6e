"""Sweeps' tables and plots, from records made by hand."""

import json
import re
from pathlib import Path

import pytest
from matplotlib.figure import Figure

from leaklab import api
from leaklab.cli.main import main
from leaklab.report.drawing import fit_axis
from leaklab.report.exports import as_latex
from leaklab.report.markdown import results_page
from leaklab.report.plots import _drawings, save_plots
from leaklab.report.sweeps import once_each
from leaklab.report.text import as_text, finding

CHECKOUT = Path(__file__).parents[2]


def stored_table(path):
    return json.loads((CHECKOUT / path).read_text(encoding="utf-8"))


def layering(points, name="layering-1"):
    """`points` has each student's accuracy, by its swept values. The last row is a baseline model's."""
    record = stored_table("tests/formats/v1/sweep/table.json")
    student, baseline = record["rows"][0], record["rows"][-1]
    rows = []
    for at, (swept, accuracy) in enumerate(points.items()):
        values = dict(entry.split("=") for entry in swept.split())
        own = {"alpha": float(values.get("alpha", 1)), "seed": int(values.get("seed", 0))}
        rows.append(student | own | {"run": f"layering/{at}", "swept": swept.split(), "accuracy": accuracy})
    return record | {"name": name, "kind": "laundering", "rows": [*rows, baseline]}


def of_metrics(rows):
    record = {"name": "measure-1", "branch": "detection", "profile": "test", "departures": [], "kind": None}
    return record | {"metrics": ["loss", "verdict"], "rows": rows}


def drawn(record, name):
    _drawings("it", record)[name][0](figure := Figure())
    return figure.axes


def marks(axes):
    """Each line's points, with the ends of their bars."""
    return {
        line.get_label(): [
            pytest.approx((*place, bar[0][1], bar[1][1]))
            for place, bar in zip(line[0].get_xydata(), line[2][0].get_segments(), strict=True)
        ]
        for line in axes.containers
    }


SEEDS = {
    f"alpha={alpha} seed={seed}": accuracy
    for alpha, own in (("0.5", (0.4, 0.5, 0.6)), ("1", (0.78, 0.8, 0.82)))
    for seed, accuracy in enumerate(own)
}


def test_rows_that_differ_only_in_their_seed_show_as_mean_and_sd():
    text = as_text(layering(SEEDS))
    assert text.columns[:4] == ["Model", "α", "Seeds", "Leaked"]
    assert [row[:4] for row in text.rows] == [
        ["student", "0.5", "3", "50.0 ± 10.0"],
        ["student", "1", "3", "80.0 ± 2.0"],
        ["baseline: clean teacher", "", "1", "27.5"],
    ]
    assert r"student & 0.5 & 3 & 50.0 $\pm$ 10.0" in as_latex(text, "sweep")
    assert finding(layering(SEEDS)).startswith("layering-1 at alpha=0.5, over 3 seeds: ")
    assert "scores 50.0 ± 10.0% on leaked items" in finding(layering(SEEDS))


def test_two_rows_of_one_seed_are_never_averaged():
    rows = [
        {"run": "a", "swept": [f"seed={seed}"], "loss": loss, "verdict": verdict}
        for seed, loss, verdict in ((0, 1, "yes"), (0, 10, "yes"), (1, 3, "no"), (1, None, "yes"))
    ]
    assert [row[:3] for row in as_text(of_metrics(rows)).rows] == [
        ["2", "2 ± 1.414", "yes, no"],
        ["2", "10 (1 of 2 seeds)", "yes"],
    ]


def test_a_points_several_rows_are_told_apart_by_their_name():
    rows = [
        {"run": f"a/{lr}", "set": name, "loss": loss * lr, "swept": [f"lr={lr}"]}
        for lr in (1, 2)
        for name, loss in (("train", 1), ("test", 5))
    ]
    assert as_text(of_metrics(rows)).rows[3] == ["test", "2", "10", "2"]
    assert finding(of_metrics(rows)) == "measure-1 at lr=1: for train, loss is 1."
    assert marks(drawn(of_metrics(rows), "it-lr")[0])["test"] == [(1, 5, 5, 5), (2, 10, 10, 10)]


def test_a_swept_keys_plot_has_sd_bars_and_the_baseline_across():
    assert list(_drawings("it", layering(SEEDS))) == ["it-alpha"]
    leaked, _ = drawn(layering(SEEDS), "it-alpha")
    assert marks(leaked) == {"student": [(0.5, 50, 40, 60), (1, 80, 78, 82)]}
    (across,) = (line for line in leaked.lines if line.get_label() == "baseline: clean teacher")
    assert across.get_ydata()[0] == pytest.approx(27.5)


def test_names_are_categories_and_the_other_keys_are_lines():
    record = layering(
        {f"loss={loss} layering.lr={lr}": 0.3 for loss in ("mse", "kl") for lr in ("1e-4", "1e-3")}
    )
    axes, _ = drawn(record, "it-loss")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["mse", "kl"]
    assert list(marks(axes)) == ["student, layering.lr = 1e-4", "student, layering.lr = 1e-3"]


def test_a_search_is_a_scatter_and_its_long_numbers_are_rounded():
    record = layering({f"alpha={1 / at} layering.lr={at / 7000}": 0.3 for at in range(3, 13)})
    assert as_text(record).rows[0][:3] == ["student", "0.3333", "0.0004286"]
    (line,) = drawn(record, "it-alpha")[0].containers
    assert (len(line[0].get_xydata()), line[0].get_linestyle()) == (10, "None")


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0.1, 0.3, 0.6, 1], "linear"),
        ([0, 0.01, 1], "linear"),
        ([-10, 1, 100], "linear"),
        ([3], "linear"),
        ([1e-4, 1e-3, 1e-2], "log"),
        ([500, 1000, 2000, 4183], "log"),
    ],
)
def test_an_axis_is_logarithmic_where_that_spreads_the_values(values, scale):
    fit_axis(axes := Figure().subplots(), values)
    assert axes.get_xscale() == scale


def test_the_frontier_has_a_line_for_each_other_setting_through_the_seeds_means():
    record = stored_table("docs/results/zeta.json") | {"name": "deconiep-1", "kind": "zeta"}
    ours = [row for row in record["rows"] if row["method"] == "ours"][:2]
    record["rows"] = [
        row
        | {
            "residual": (o + seed) / 10,
            "swept": [f"twins.o={o}", f"zeta_rms={row['zeta_rms']}", f"seed={seed}"],
        }
        for o in (1, 3)
        for row in ours
        for seed in (0, 1)
    ]
    assert list(_drawings("it", record)) == ["it", "it-twins.o", "it-zeta_rms"]
    lines = {line.get_label(): list(line.get_ydata()) for line in drawn(record, "it")[2].lines}
    assert lines["DeconIEP, ours, twins.o = 1"] == pytest.approx([15, 15])
    assert lines["DeconIEP, ours, twins.o = 3"] == pytest.approx([35, 35])


def test_a_baseline_that_points_share_keeps_the_values_that_they_share():
    rows = [
        {"twin": o, "swept": [f"o={o}", f"zeta={zeta}", f"seed={seed}"]}
        for o, seed in ((1, 0), (1, 1), (3, 0))
        for zeta in (1, 2)
    ]
    merged = [row["swept"] for row in once_each(rows, "twin")]
    assert merged == [["o=1", "seed=0"], ["o=1", "seed=1"], ["o=3", "seed=0"]]


def test_any_text_may_be_a_key_or_a_value(tmp_path):
    values = [r"'$\frac$ <b>|, ='", "nan", "../x"]
    rows = [{"run": "a", "swept": [f"+a/../b={value}"], "loss": 1.5, "verdict": "no"} for value in values]
    tables = {"measure": of_metrics(rows)}
    plots = save_plots(tables, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["measure-a_.._b.pdf", "measure-a_.._b.png"]
    page = results_page(tables, plots)
    assert r"| \$\\frac\$ \<b\>\|, = | 1.5 | no | a |" in page
    assert "(measure-a_.._b.png)" in page


@pytest.fixture
def sweeps(tmp_path):
    for name in ("layering-1", "layering-2"):
        (folder := tmp_path / "sweeps" / name).mkdir(parents=True)
        (folder / "table.json").write_text(json.dumps(layering({"alpha=0.5": 0.4, "alpha=1": 0.6}, name)))
    return tmp_path / "sweeps"


@pytest.mark.slow
def test_several_sweeps_share_a_page_beside_them(sweeps, capsys):
    for _ in range(2):  # the second time, the pattern matches the report too
        assert main(["report", *map(str, sorted(sweeps.iterdir())), "--json"]) == 0
        printed = json.loads(capsys.readouterr().out)
    assert printed["page"] == str(sweeps / "report/report.html")
    assert (list(printed["findings"]), printed["not_run"]) == (["layering-1", "layering-2"], {})
    assert (sweeps / "report/figures/layering-2-alpha.pdf").exists()
    assert r"\label{tab:layering-2}" in (sweeps / "report/latex/layering-2.tex").read_text(encoding="utf-8")


def test_folders_keep_their_tables_of_the_same_name_apart(stored, tmp_path):
    first = stored("laundering").rename(tmp_path / "first")
    result = api.report([first, stored("laundering", "twins")], out=tmp_path / "page.html")
    assert list(result.findings) == ["first-laundering", "tables_of_mine-laundering", "twins"]
    assert len(re.findall("<article", Path(result.page).read_text(encoding="utf-8"))) == 3 + 1  # and Not run


def test_an_unfinished_sweep_among_others_is_named_and_left_out(sweeps, refusal, capsys):
    (sweeps / "layering-2/table.json").unlink()
    assert "layering-1" in "".join(api.report([*sweeps.iterdir()]).findings.values())
    assert "leaving out layering-2, which did not finish" in capsys.readouterr().err
    assert "layering-2 holds no tables" in refusal("report", sweeps / "layering-2")
