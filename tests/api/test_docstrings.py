import inspect
import re
from dataclasses import is_dataclass

import pytest

from leaklab import api

PUBLIC = {name: getattr(api, name) for name in api.__all__}
TAKE_ARGUMENTS = [
    name
    for name, value in PUBLIC.items()
    if inspect.isfunction(value) or (is_dataclass(value) and not name.endswith("Result"))
]


@pytest.mark.parametrize("name", TAKE_ARGUMENTS)
def test_the_docstring_explains_every_argument_and_no_other(name):
    summary, _, rest = inspect.getdoc(PUBLIC[name]).partition("\nArgs:\n")
    entries = re.findall(r"^    (\w+(?:, \w+)*): \S", rest.partition("\n\n")[0], re.MULTILINE)
    explained = [argument for entry in entries for argument in entry.split(", ")]
    assert summary.strip()
    assert sorted(explained) == sorted(inspect.signature(PUBLIC[name]).parameters)


@pytest.mark.parametrize("name", [name for name in PUBLIC if name.endswith("Result")])
def test_every_result_states_its_tables(name):
    assert {"blocks", "_repr_html_"} <= {*dir(PUBLIC[name])}
    assert "blocks" in vars(PUBLIC[name])
