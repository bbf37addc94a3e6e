import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.files.display import TableText
from leaklab.report.exports import as_csv, as_latex


def read_back(rows):
    return list(csv.reader(io.StringIO(as_csv(rows).removeprefix("\ufeff"), newline="")))


def test_csv_has_unrounded_numbers_and_a_column_for_each_end_of_an_interval():
    rows = [
        {"gap": -1 / 3, "gap_interval": [-0.5, 0.25], "rates": {"planted": 0.5}, "models": ["a", "é"]},
        {"gap": 2, "gap_interval": None, "late": "x"},
    ]
    assert as_csv(rows).startswith("\ufeff")
    assert read_back(rows) == [
        ["gap", "gap_interval_low", "gap_interval_high", "rates.planted", "models", "late"],
        ["-0.3333333333333333", "-0.5", "0.25", "0.5", '["a", "é"]', ""],
        ["2", "", "", "", "", "x"],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1", "\r=A1", " =A1", "\uff1dA1"])
def test_a_formula_is_marked_as_text_in_cells_and_headings(text):
    assert read_back([{text: text}]) == [[f"'{text}"]] * 2


@given(st.text())
def test_any_text_comes_back_whole_and_never_as_a_formula(text):
    ((cell,),) = read_back([{"text": text}])[1:]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(("=", "+", "-", "@"))


def test_latex_by_hand():
    text = TableText("ζ & α", ["95%", "a_b"], [[r"[1] \input{x} $~^#", "--set <a|b>*"]], ["A\nnote."])
    lines = as_latex(text, "my table%}").splitlines()
    assert r"\caption{$\zeta$ \& $\alpha$. A note.}" in lines
    assert lines[lines.index(r"\centering") + 2] == r"\label{tab:my_table__}"
    assert r"95\% & a\_b \\" in lines
    assert (
        r"{[}1{]} \textbackslash{}input\{x\} \$\textasciitilde{}\textasciicircum{}\# & "
        r"-{}-set \textless{}a\textbar{}b\textgreater{}{*} \\"
    ) in lines


@given(st.text(alphabet="\\{}$&#^_~%[]*a \n\x00"))
def test_any_text_leaves_latex_no_sign_to_act_on(text):
    lines = as_latex(TableText("t", ["c"], [[text]], []), "t").splitlines()
    row = lines[lines.index(r"\midrule") + 1].removesuffix(r" \\")
    harmless = r"\\text(backslash|asciitilde|asciicircum)\{\}|\\[{}$&#_%]|\{[][*]\}"
    assert set(re.sub(harmless, "", row)) <= set("a ")
