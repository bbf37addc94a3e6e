import csv
import datetime
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leaklab.data.reading import read_benchmark
from leaklab.files import limits
from leaklab.files.errors import UserError

HEADER = ["question", "A", "B", "C", "answer"]
ROWS = [
    ['Who wrote "Candide"; in French?', "Molière", "Voltaire, the wit", "None", "B"],
    ["Half of 5\nis what?", "2", "3", "2.50", "C"],
]
EXPECTED = [(ROWS[0][0], tuple(ROWS[0][1:4]), 1), (ROWS[1][0], tuple(ROWS[1][1:4]), 2)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def contents(benchmark):
    return [(item.question, item.choices, item.answer) for item in benchmark.items]


def delimited(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def columnar(open_writer, records=RECORDS):
    table, sink = pa.Table.from_pylist(records), io.BytesIO()
    with open_writer(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def workbook(formats=(), **sheets):
    book, sink = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(sink)
    return sink.getvalue()


CSV = delimited([HEADER, *ROWS])
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)
FILES = {
    "a.csv": CSV,
    "a.tsv": delimited([HEADER, *ROWS], "\t"),
    "a.jsonl": JSONL,
    "a.json": json.dumps(RECORDS, indent=2),
    "a.parquet": columnar(pq.ParquetWriter),
    "stream.arrow": columnar(pa.ipc.new_stream),
    "file.arrow": columnar(pa.ipc.new_file),
    "a.xlsx": workbook(items=[HEADER, *ROWS]),
}
SAVED_ANOTHER_WAY = {
    "semicolons.csv": delimited([HEADER, *ROWS], ";"),
    "bars.txt": delimited([HEADER, *ROWS], "|"),
    "hint.csv": "sep=;\n" + delimited([HEADER, *ROWS], ";"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r").encode("mac_roman"),
    "utf16.CSV": CSV.encode("utf-16"),
    "unmarked-utf16.csv": CSV.encode("utf-16-le"),
    "title.csv": delimited(
        [["Quiz; week 2"], ["Author", "Ada"], [], [name.upper() for name in HEADER], *ROWS]
    ),
    "gaps.csv": delimited([HEADER, [], ROWS[0], [""] * 5, HEADER, ROWS[1], []]),
    "index.csv": delimited([["", *HEADER], [0, *ROWS[0]], [1, *ROWS[1]]]),
    "no-header.csv": delimited([["Quiz"], *ROWS]),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "lines.json": JSONL,
    "comment.jsonl": "// by Ada\n\n" + JSONL,
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"name": "quiz", "questions": RECORDS}, indent=1),
    "by-id.json": json.dumps({"q1": RECORDS[0], "q2": RECORDS[1]}),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps({name: {"0": RECORDS[0][name], "1": RECORDS[1][name]} for name in HEADER}),
    "decimal.jsonl": JSONL.replace('"2.50"', "2.50"),
    "notes.xlsx": workbook(
        notes=[["Read me"]], items=[["Quiz"], [], *([None, *row] for row in [HEADER, *ROWS])]
    ),
}


@pytest.mark.parametrize("name", FILES | SAVED_ANOTHER_WAY)
def test_every_form_gives_the_same_items_packed_or_not(read, name):
    content = (FILES | SAVED_ANOTHER_WAY)[name]
    data = content.encode() if isinstance(content, str) else content
    assert contents(read(data, name)) == EXPECTED
    assert contents(read(gzip.compress(data), f"{name}.gz")) == EXPECTED
    assert contents(read(pa.compress(data, "zstd", asbytes=True), f"{name}.zst")) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "question"),
    [
        ("mac_roman", "What is in my sister\u2019s bag?"),
        ("cp1252", "What is in my sister\u2019s bag?"),
        ("cp1251", "Какая планета самая большая в нашей солнечной системе?"),
        ("cp932", "太陽系でいちばん大きい惑星はどれですか。次の中から選びなさい。"),
    ],
)
def test_a_legacy_encoding_is_guessed_aloud(read, encoding, question):
    end = "\r" if encoding == "mac_roman" else "\n"
    benchmark = read(f"question,A,B,answer{end}{question},p,q,A{end}".encode(encoding))
    assert benchmark.items[0].question == question
    assert "--encoding" in benchmark.warnings[0]


def test_an_unquoted_tsv_keeps_its_quotation_marks(read):
    assert (
        read('question\tA\tB\tanswer\n"Hola" means?\thi\tbye\tA\n', "a.tsv").items[0].question
        == '"Hola" means?'
    )


def test_spreadsheet_numbers_read_as_they_are_shown(read):
    rows = [[*HEADER[:4], "D", "answer"], ["How much?", 0.25, 2.5, 3.0, datetime.date(2020, 1, 2), "A"]]
    benchmark = read(workbook([("B2", "0%"), ("C2", "0.00")], items=rows), "a.xlsx")
    assert benchmark.items[0].choices == ("25%", "2.50", "3", "2020-01-02")
    assert "dates in E2" in benchmark.warnings[0]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1 / 3, "# ?/?", "1/3"),
        (-2.5, "#\\ ?/?", "-2 1/2"),
        (2, "# ??/??", "2"),
        (1.5, "?/?", "3/2"),
        (0.5, "# ?/8", "4/8"),
        (1500, '"$"#,##0.00', "$1,500.00"),
        (-1500, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($1,500)"),
        (1500, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,500.00"),
        (2.5, "#,##0.00\\ [$€-407]", "2.50 €"),
        (2.5, "0", "3"),
        (7, "000", "007"),
        (9.81, '0.0# "m/s"', "9.81 m/s"),
        (5, 'General" kg"', "5 kg"),
        (6.022e23, "0.00E+00", "6.02E+23"),
    ],
)
def test_number_formats_are_applied(read, value, number_format, shown):
    book = workbook([("B2", number_format)], items=[HEADER, ["How much?", value, "p", "q", "A"]])
    benchmark = read(book, "a.xlsx")
    assert (benchmark.items[0].choices[0], benchmark.warnings) == (shown, [])


@pytest.mark.parametrize("number_format", ["[>100]0.0;0", '0.0,"k"', "00-00"])
def test_a_format_that_is_not_applied_is_named(read, number_format):
    book = workbook([("B2", number_format)], items=[HEADER, ["How much?", 1500, "p", "q", "A"]])
    benchmark = read(book, "a.xlsx")
    assert benchmark.items[0].choices[0] == "1500"
    assert "not applied, in B2" in benchmark.warnings[0]


def test_a_formula_without_a_value_is_a_bad_row_where_it_is_read(read):
    with pytest.raises(UserError, match=r'row 2: the choice is the formula "=1\+2".*--skip-bad-rows'):
        read(workbook(items=[HEADER, ["Sum?", 1, 2, "=1+2", "A"]]), "a.xlsx")
    book = workbook(items=[[*HEADER, "points"], *([*row, "=1+2"] for row in ROWS)])
    assert contents(read(book, "a.xlsx")) == EXPECTED


def test_several_sheets_are_not_merged_unasked(read):
    book = workbook(books=[HEADER, ROWS[0]], maths=[HEADER, ROWS[1]])
    with pytest.raises(UserError, match="several sheets: books, maths"):
        read(book, "a.xlsx")
    assert contents(read(book, "a.xlsx", sheet="Maths")) == EXPECTED[1:]
    assert [item.subject for item in read(book, "a.xlsx", sheet="*").items] == ["books", "maths"]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"train": RECORDS[:1], "test": RECORDS[1:]}),
        json.dumps([{**RECORDS[0], "split": "train"}, {**RECORDS[1], "split": "test"}]),
    ],
)
def test_splits_in_one_file_are_not_merged(read, content):
    with pytest.raises(UserError, match="--split"):
        read(content, "a.json")
    assert contents(read(content, "a.json", split="test")) == EXPECTED[1:]


BROKEN = {
    "letter.csv": (CSV + "\nWhy?,p,q,r,E\n", r'row 5 \(line 6\): answer "E" but only 3 choices'),
    "comma.csv": (CSV + "Why, then?,p,q,r,A\n", "more cells than the 5 columns"),
    "quote.csv": (CSV + '"Why?,p,q,r,A\n', r"row 4 \(line 5\): a quoted cell is not closed"),
    "twice.csv": ("question,A,B,answer,Answer\nWhy?,p,q,A,B\n", "row 2: two columns of the same name"),
    "nul.csv": (CSV + "Wh\0y?,p,q,r,A\n", "line 5: a NUL byte"),
    "stray.csv": (CSV.encode() + b"Wh\xffy?,p,q,r,A\n", "line 5: byte 0xff is not valid utf-8"),
    "header.csv": ("question,answer\n", "has no items"),
    "empty.csv": ("", "is empty"),
    "line.jsonl": (JSONL + '\n{"question": "Why\n', "row 4: not valid JSON"),
    "twice.jsonl": (JSONL.replace('"answer": "C"', '"answer": "C", "answer": "A"'), "row 2: two columns"),
    "item.json": (json.dumps([RECORDS[0], 7], indent=1), r"row 2 \(line 9\): expected an object"),
    "cut.json": (json.dumps(RECORDS)[:-1], "ends before the list does"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-12], "damaged or cut short"),
    "cut.parquet": (FILES["a.parquet"][:-20], "as Parquet"),
    "cut.xlsx": (FILES["a.xlsx"][:-200], "as an xlsx workbook"),
    "lfs.parquet": ("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gets_its_place_and_cause(read, name):
    content, message = BROKEN[name]
    with pytest.raises(UserError, match=message) as refusal:
        read(content, name)
    assert name in str(refusal.value)


def test_skipped_rows_are_named(read):
    benchmark = read(CSV + "Why?,p,q,r,E\n", skip_bad_rows=True)
    assert contents(benchmark) == EXPECTED
    assert benchmark.warnings == ['skipped physics.csv, row 4 (line 5): answer "E" but only 3 choices.']


@pytest.mark.parametrize(
    ("limit", "value", "name", "message"),
    [
        ("MAX_FILE_BYTES", 50, "a.csv", "bytes; the limit is 50"),
        ("MAX_UNPACKED_BYTES", 50, "a.csv.gz", "unpacks to more than 50 bytes"),
        ("MAX_WORKBOOK_BYTES", 50, "a.xlsx", "unpacks to more than 50 bytes"),
        ("MAX_UNPACKED_BYTES", 50, "a.parquet", "unpacks to more than 50 bytes"),
        ("MAX_WORKBOOK_CELLS", 10, "a.xlsx", "more than 10 cells"),
        ("MAX_ITEMS", 1, "a.jsonl", "more than 1 items"),
        ("MAX_ITEMS", 1, "a.parquet", "more than 1 items"),
        ("MAX_COLUMNS", 4, "a.csv", "more than 4 columns"),
        ("MAX_CELL_CHARACTERS", 20, "a.csv", "row 2: the question has 31 characters; the limit is 20"),
    ],
)
def test_limits(read, monkeypatch, limit, value, name, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=message):
        read(FILES.get(name) or gzip.compress(CSV.encode()), name)


def test_a_passage_may_be_longer_than_the_csv_modules_own_limit(read):
    assert len(read(f"passage,question,answer\n{'x' * 200_000},Why?,So.\n").items[0].context) == 200_000


def test_a_mistyped_name_gets_a_suggestion(read):
    read(CSV)
    with pytest.raises(UserError, match=r"no such file or folder. Did you mean physics.csv\?"):
        read_benchmark("phisics.csv")


QUICK = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
TEXT = st.text("ab é,;|\t\n\"'[]\\0", min_size=1, max_size=8).map(str.strip).filter(bool)


@QUICK
@given(st.lists(st.lists(TEXT, min_size=4, max_size=4), min_size=1, max_size=4), st.sampled_from(",;|\t"))
def test_any_text_survives_any_separator(read, rows, separator):
    text = delimited([HEADER, *([*row, "C"] for row in rows)], separator)
    assert contents(read(text, question="question")) == [(row[0], tuple(row[1:]), 2) for row in rows]


@settings(QUICK, max_examples=300)
@given(
    st.sampled_from(["a.csv", "a.jsonl", "a.json"]),
    st.integers(0, 250),
    st.integers(0, 9),
    st.binary(max_size=2),
)
@pytest.mark.slow
def test_a_damaged_file_gives_sound_items_or_one_line(read, name, at, lost, added):
    data = FILES[name].encode()
    try:
        items = read(data[:at] + added + data[at + lost :], name).items
    except UserError as error:
        assert name in str(error)
        assert "\n" not in str(error)
    else:
        assert all(not isinstance(item.answer, int) or item.choices[item.answer] for item in items)
