from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaklab.data.items import Item
from leaklab.data.judging import bare_answer, default_judge, default_stops, final_number


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("3 + 4 = <<3+4=7>>7 eggs.\n#### 1,250", "1250"),
        ("#### 18\nThat took 3 steps.", "18"),
        (r"So \boxed{42}, after 2 tries.", "42"),
        ("She pays $1,000.50.", "1000.50"),
        ("It falls to -4.", "-4"),
        ("a loss of −$30", "-30"),
        ("pages 10-12", None),
        ("1,2,3", None),
        ("About .5 or so", ".5"),
        ("It ends.5 remain", "5"),
        ("3/4 of them", "3/4"),
        ("7/0", None),
        ("It is 6. ####", "6"),
        ("#### Step 2: double\nThe answer is 8.", "8"),
        ("#### 2. Double it\nThat makes 8.", "8"),
        (r"\boxed{\frac{1}{2}}", "1/2"),
        (r"\boxed{-\dfrac{1}{3}}", "-1/3"),
        (r"\boxed{70{,}000}", "70000"),
        (r"\boxed{1,\!070\,000}", "1070000"),
        (r"-\$5", "-5"),
        ("It is –5", "-5"),
        ("1e-3", "1e-3"),
        ("5 eggs", "5"),
        ("2 1/2 cups", "5/2"),
        (r"2\frac{1}{2}", "5/2"),
        ("none at all", None),
        ("9" * 5000, None),
    ],
)
def test_the_final_number(text, number):
    assert final_number(text) == number


@given(st.integers(-(10**12), 10**12), st.sampled_from(["{}", "{:,}", "{:,}.00", "{}."]), st.text())
@pytest.mark.slow
def test_a_number_is_read_back_after_any_working(value, form, working):
    assert Fraction(final_number(f"{working}\n#### {form.format(value)}")) == value


def test_exact_match_forgives_dress_but_not_meaning():
    assert bare_answer(' "The  Eiffel Tower." ') == bare_answer("eiffel tower")
    assert bare_answer('The "Raven".') == bare_answer("**raven**")
    for first, second in [
        ("-5", "5"),
        ("3.5", "35"),
        (".5", "5"),
        ("C++", "C"),
        ("10²", "102"),
        ("A*", "A"),
        ("5'", '5"'),
        ("A", ""),
        ("...", ""),
    ]:
        assert bare_answer(first) != bare_answer(second)


@pytest.mark.parametrize(
    ("references", "judge", "stops_at_line_end"),
    [
        (["2 + 2\n#### 4", "1,000", "#### 50%", "5.", "1e-05", r"So $\boxed{4}$."], "number", False),
        (["1969", "Apollo 11"], "exact", True),
        (["def f():\n    return 1"], "exact", False),
        ([r"\boxed{4\pi}"], "math", False),
        ([None], "exact", False),
    ],
)
def test_the_references_pick_the_judge_and_the_stops(references, judge, stops_at_line_end):
    items = [Item("id", "?", (), reference) for reference in references]
    assert (default_judge(items), "\n" in default_stops(items, judge)) == (judge, stops_at_line_end)
