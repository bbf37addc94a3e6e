"""The one reader: text in any encoding, JSON cut into pieces, CSV cut into rows, and the limits."""

import csv
import gzip
import io
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.api.overlap import overlap
from leaklab.data.logs import read_logs
from leaklab.data.logs.documents import read_document
from leaklab.data.reading import read_benchmark
from leaklab.data.reading.formats import file_tables
from leaklab.data.reading.options import DEFAULT_OPTIONS
from leaklab.files import json_text, limits, text
from leaklab.files.delimited import Dialect, delimited_rows
from leaklab.files.errors import UserError
from leaklab.files.json_text import JsonPieces
from leaklab.files.text import line_blocks, read_text

QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=200)
ASCII = "".join(f"Which planet is number {number} from the sun?,Mars,Venus,A\n" for number in range(20_000))


@pytest.mark.parametrize("before", [60, len(ASCII)], ids=["early", "late"])
@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("utf-8", "Where is the café?,Paris,Rome,A"),
        ("utf-8", "Does water boil at 100°C?,yes,no,A"),
        ("utf-8-sig", "What\u2019s π?,a,b,A"),
        ("utf-16", "Where is the café?,Paris,Rome,A"),
        ("utf-16-be", "中国的首都是哪里,北京,上海,A"),
        ("utf-32", "Where is the café?,Paris,Rome,A"),
        ("cp1252", "Where is the café?,Paris,Rome,A"),
        ("cp1252", "What\u2019s the capital?,Paris,Rome,A"),
        ("cp1251", "Какой город является столицей России?,Москва,Казань,A"),
        ("cp932", "太陽系でいちばん大きい惑星はどれですか。表から選びなさい。,木星,土星,A"),
        ("gbk", "太阳系中最大的行星是哪一个。请从下面选择正确的答案。,木星,土星,A"),
    ],
)
def test_text_is_read_wherever_its_first_accent_comes(tmp_path, encoding, line, before):
    content, warnings = f"{ASCII[: ASCII.rindex(chr(10), 0, before)]}\n{line}\n", []
    (tmp_path / "a.csv").write_bytes(content.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a.csv", warnings).splitlines() == content.splitlines()
    assert bool(warnings) == (not encoding.startswith("utf"))


def chunked(content, size):
    return [content[at : at + size] for at in range(0, len(content), size)]


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False) | st.text('a"\\,[]{}:é\n', max_size=60),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a"\\,:', max_size=3), inner),
    max_leaves=8,
)


@QUICK
@given(st.lists(VALUES, max_size=4), st.sampled_from([None, 1]), st.integers(1, 50), st.booleans())
@pytest.mark.slow
def test_pieces_make_up_the_file_and_hold_what_json_reads(values, indent, size, opens):
    content = json.dumps(values, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_text, "_LOOKAHEAD", 30)
        pieces = list(JsonPieces(chunked(content, size), "a", lambda *_: opens))
    assert "".join(piece.lead + piece.label + piece.text for piece in pieces) == content
    assert opens or [piece.value for piece in pieces if piece.kind == "value"] == values


@QUICK
@given(st.dictionaries(st.text("ab#", max_size=3), VALUES, max_size=4), st.sampled_from([None, 1]))
@pytest.mark.slow
def test_a_long_document_is_put_together_as_json_reads_it(tmp_path_factory, document, indent):
    path = tmp_path_factory.getbasetemp() / "document.json"
    path.write_text(json.dumps(document, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_text, "_LOOKAHEAD", 30)
        patch.setattr(text, "CHUNK_CHARACTERS", 20)
        assert read_document(path) == document


@QUICK
@given(st.lists(st.lists(st.text('a,"\n\r;', max_size=6), min_size=3, max_size=3), max_size=6))
def test_rows_are_those_that_the_csv_module_wrote(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows := [[f"row {'x' * at}", *row, "y" * at] for at, row in enumerate(rows)])
    lines = io.StringIO(file.getvalue(), newline="").readlines()
    assert [row.cells for row in delimited_rows(lines, Dialect(",", 5), "a")] == rows


@QUICK
@given(st.text('a,"\n\t', max_size=40), st.sampled_from(",\t"), st.integers(1, 9))
def test_every_line_is_in_exactly_one_row(content, separator, size):
    lines = [line for block in line_blocks(chunked(content, size), "a") for line in block]
    assert lines == content.splitlines(keepends=True)
    assert sum(row.lines for row in delimited_rows(lines, Dialect(separator, 2), "a")) == len(lines)


def cut_short(path, content):
    """A reader that goes on to the end meets the damage, and says so."""
    path.write_bytes(gzip.compress(content.encode(), compresslevel=1)[:-20])
    return path


ROW = '{"id": "q1", "predicted": 1}'


@pytest.mark.parametrize(
    ("name", "start", "row"),
    [
        ("a.jsonl", "", ROW + "\n"),
        ("a.json", "[", ROW + ","),
        ("a.json", '{"team": "x", "data": [', ROW + ","),
        ("a.csv", "id,predicted\n", "a rather long id of an item,1\n"),
    ],
)
@pytest.mark.slow
def test_reading_stops_at_the_first_row_too_many(tmp_path, name, start, row):
    (table,) = file_tables(cut_short(tmp_path / f"{name}.gz", start + row * 200_000), DEFAULT_OPTIONS, 20)
    assert (len(table.rows), set(table.columns)) == (21, {"id", "predicted"})


@pytest.fixture
def low_limits(monkeypatch):
    monkeypatch.setattr(text, "CHUNK_CHARACTERS", 1000)
    monkeypatch.setattr(json_text, "_LOOKAHEAD", 1000)
    for name, value in {"RECORD_CHARACTERS": 50_000, "RECORD_VALUES": 5000, "VALUES": 100_000}.items():
        monkeypatch.setattr(limits, f"MAX_{name}", value)
    for name in ("ITEMS", "BLANK_ROWS", "EMPTY_OBJECTS"):
        monkeypatch.setattr(limits, f"MAX_{name}", 500)


def corpus(path):
    (path.parent / "exam.csv").write_text("question,answer\nWhich planet has the Great Red Spot?,Jupiter\n")
    overlap(path, path.parent / "exam.csv", workers=1)


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize("read", [read_benchmark, read_logs, corpus])
@pytest.mark.parametrize(
    ("name", "start", "repeated", "message"),
    [
        ("a.jsonl", '{"text": "', "word ", "more than 50,000 characters"),
        ("a.json", '[{"text": "', "word ", "more than 50,000 characters"),
        ("a.csv", "", "word ", "more than 50,000 characters"),
        ("a.json", '[{"a": [', "{},", "more than 5,000 values"),
        ("a.csv", "question,answer\n", "a,", "a.csv.gz, line 2: .* more than"),
        ("a.json", "", "[", "the limit is 200 levels"),
        ("a.json", "", '{"a":', "the limit is 200 levels"),
    ],
)
def test_a_record_past_a_limit_is_refused_before_the_rest_is_read(
    tmp_path, read, name, start, repeated, message
):
    with pytest.raises(UserError, match=message):
        read(cut_short(tmp_path / f"{name}.gz", start + repeated * 400_000))


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize("read", [read_benchmark, read_logs])
@pytest.mark.parametrize(
    ("name", "start", "repeated", "message"),
    [
        ("a.json", "[", "{},", "more than 500 rows that are empty objects"),
        ("a.json", '{"data": [', '{"a": 1},', "more than 500 items"),
        ("a.csv", "question,answer\n", "a,b\n", "more than 500 items"),
        ("a.csv", "question,answer\n", ",\n", "more than 500 blank rows"),
        ("a.jsonl", ROW, "\n", "more than 500 blank rows"),
        ("a.jsonl", "", '{"a": [' + "1," * 400 + "1]}\n", "more than 100,000 values"),
    ],
)
def test_a_flood_of_rows_is_refused_before_the_rest_is_read(tmp_path, read, name, start, repeated, message):
    with pytest.raises(UserError, match=message):
        read(cut_short(tmp_path / f"{name}.gz", start + repeated * (2_000_000 // len(repeated))))


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("read", [read_benchmark, corpus])
def test_nesting_is_read_up_to_its_limit(tmp_path, read, name):
    def write(levels):
        notes = "[" * (levels - 1) + "]" * (levels - 1)
        (tmp_path / name).write_text(f'{{"question": "Why?", "answer": "So.", "notes": {notes}}}')
        return tmp_path / name

    read(write(200))
    with pytest.raises(UserError, match="the limit is 200 levels"):
        read(write(201))


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (" " * 60_000, "50,000 characters"),
        ("[" + "0," * 6000 + "0]", "5,000 values"),
        ("[" * 3000, "200 levels"),
    ],
    ids=["long", "many values", "deep"],
)
def test_a_sample_of_an_inspect_log_has_the_same_limits(tmp_path, sample, message):
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", json.dumps({"version": 2, "eval": {"task": "t", "model": "m"}}))
        log.writestr("samples/1_epoch_1.json", sample)
    with pytest.raises(UserError, match=message):
        read_logs(tmp_path / "a.eval")


@pytest.mark.parametrize("store_schema", [True, False])
def test_a_text_that_parquet_stores_once_is_measured_each_time(tmp_path, monkeypatch, store_schema):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    questions = pa.DictionaryArray.from_arrays([0] * 1000, ["Why? " * 200])
    pq.write_table(pa.table({"question": questions}), tmp_path / "a.parquet", store_schema=store_schema)
    with pytest.raises(UserError, match="unpacks to more than 100,000 bytes"):
        read_benchmark(tmp_path / "a.parquet")
