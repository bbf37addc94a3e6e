"""`clean` takes out the matched records, leaves every other byte, and counts what it wrote."""

import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaklab.api.overlap import overlap
from leaklab.data.items import Item, save_items
from leaklab.files import json_text, text
from leaklab.files.errors import UserError
from leaklab.overlap import text_parts
from leaklab.overlap.options import CorpusOptions

LEAK = "Which of the nine lighthouses on the northern coast was first lit by whale oil in the long winter?"
QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """Gives the cleaned bytes or text, and the counts of documents read, kept and removed."""
    benchmark = tmp_path_factory.mktemp("benchmark") / "items.jsonl"
    save_items(benchmark, [Item("q", LEAK, ("Skarv", "Utne"), 0)])

    def cleaned(name, content, **reading):
        with tempfile.TemporaryDirectory() as folder:
            corpus, out = Path(folder, name), Path(folder, "out", name)
            corpus.write_bytes(content.encode() if isinstance(content, str) else content)
            result = overlap(corpus, benchmark, clean=out, workers=1, reading=CorpusOptions(**reading))
            written = out.read_bytes().decode() if isinstance(content, str) else out.read_bytes()
        return written, (result.documents, result.kept_documents, result.removed_documents)

    cleaned.benchmark = benchmark
    return cleaned


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ","), ("a.csv", ";")])
@pytest.mark.parametrize("closing", ['a board 12" wide', 'a board of 12"', "no mark", '"Again, she said'])
@pytest.mark.parametrize("rows", [1000, 6000])
@pytest.mark.parametrize("text_first", [False, True])
@pytest.mark.slow
def test_a_stray_quotation_mark_swallows_no_rows(clean, name, separator, closing, rows, text_first):
    odd = {rows // 2 - 490: '"Never again, he said', rows // 2: LEAK, rows - 100: closing}
    table = [("id", "text"), *((str(at), odd.get(at, f"note {at} on bread")) for at in range(1, rows + 1))]
    lines = [separator.join(row[::-1] if text_first else row) + "\n" for row in table]
    expected = "".join(line for line in lines if LEAK not in line)
    assert clean(name, "".join(lines)) == (expected, (rows, rows - 1, 1))


@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_stray_marks_in_a_lone_column_swallow_no_rows(clean, name):
    lines = [
        "text\n",
        '"Never again\n',
        *["a note\n"] * 40,
        f"{LEAK}\n",
        *["a note\n"] * 40,
        'a board of 12"\n',
    ]
    assert clean(name, "".join(lines)) == ("".join(lines).replace(f"{LEAK}\n", ""), (83, 82, 1))


def table_of(texts, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("id", "text"), *texts])
    return file.getvalue()


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "lines",
    [
        "\nA. Skarv\nB. Utne",
        "\nRoses are red,\nviolets, blue,\nand so, on,",
        "\n\tif lit:\n\treturn 1",
        '\n\n"Yes"',
    ],
)
def test_a_cell_of_several_lines_goes_whole(clean, separator, lines):
    texts = [(1, "one" + lines), (2, LEAK + lines), (3, "three"), (4, "four")]
    name = "a.tsv" if separator == "\t" else "a.csv"
    assert clean(name, table_of(texts, separator)) == (table_of(texts[:1] + texts[2:], separator), (4, 3, 1))


@pytest.mark.parametrize("separator", "\t,")
def test_a_table_inside_a_cell_is_one_cell_in_a_file_that_quotes(clean, separator):
    inner = "".join(f"\n{year}{separator}{year % 7}" for year in range(2000, 2020))
    texts = [(1, "one\nand more"), (2, LEAK + inner), (3, "three\nand more")]
    assert clean("a.csv", table_of(texts, separator)) == (table_of(texts[::2], separator), (3, 2, 1))


def records(texts):
    return [{"id": f"r{len(each)}", "text": each} for each in texts]


def chat(said):
    return [{"role": "user", "content": said}, {"role": "assistant", "content": "I see."}]


SHAPES = {
    "list": records,
    "strings": list,
    "wrapped": lambda texts: {"data": records(texts)},
    "with notes": lambda texts: {"info": {"year": 2020}, "dialogues": records(texts), "tags": ["a", "b"]},
    "deeper": lambda texts: {"dataset": {"version": "1.1", "part": {"rows": records(texts)}}},
    "with a prompt": lambda texts: {"prompt": "Answer well.", "examples": records(texts)},
    "splits": lambda texts: {"train": records(texts), "test": []},
    "wrapped strings": lambda texts: {"name": "notes", "texts": texts},
    "by id": lambda texts: {record["id"]: record for record in records(texts)},
    "texts by id": lambda texts: {record["id"]: record["text"] for record in records(texts)},
    "wrapped by id": lambda texts: {"data": {record["id"]: record for record in records(texts)}},
    "texts as keys": lambda texts: dict.fromkeys(texts, "Yes"),
    "chats": lambda texts: {"conversations": [{"messages": chat(each)} for each in texts]},
    "chats by id": lambda texts: {f"c{len(each)}": chat(each) for each in texts},
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("indent", "others", "at"), [(None, 2, 0), (1, 2, 1), (None, 2, 2), (1, 90, 50)])
@pytest.mark.slow
def test_json_keeps_its_other_records_and_its_wrapper(clean, monkeypatch, shape, indent, others, at):
    if others > 2:  # so that only the start of the wrapper is in view
        monkeypatch.setattr(json_text, "_LOOKAHEAD", 3000)
        monkeypatch.setattr(text, "CHUNK_CHARACTERS", 500)
    kept = [f"A {'long, ' * size}note." for size in range(others)]
    whole, expected = (
        json.dumps(SHAPES[shape](texts), indent=indent) + "\n"
        for texts in ([*kept[:at], LEAK, *kept[at:]], kept)
    )
    assert clean("a.json", whole) == (expected, (others + 1, others, 1))


def squad(*articles):
    def paragraph(context, *questions):
        return {
            "context": context,
            "qas": [{"question": each, "answers": [{"text": "a"}]} for each in questions],
        }

    data = [{"title": "Coasts", "paragraphs": [paragraph(*each) for each in own]} for own in articles]
    return json.dumps({"version": "1.1", "data": data})


def test_squad_loses_a_matched_question_or_the_questions_on_a_matched_paragraph(clean):
    whole = squad([("One.", LEAK, "Why?", "Who?"), (LEAK, "How?", "When?")], [("Two.", "Where?")])
    assert clean("a.json", whole) == (squad([("One.", "Why?", "Who?")], [("Two.", "Where?")]), (6, 3, 3))


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "messages": chat(LEAK)},
        {"question": LEAK, "choices": [{"text": "Skarv"}, {"text": "Utne"}]},
        {"source": LEAK, "targets": ["The lighthouse of Skarv, by all accounts."]},
        {"text": LEAK, "entities": [{"start": 1}]},
    ],
)
def test_a_file_that_is_one_record_goes_whole(clean, tmp_path, record):
    assert clean("a.json", json.dumps(record)) == ("[]", (1, 0, 1))
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "1.json").write_text(json.dumps(record))
    (tmp_path / "in" / "2.json").write_text('{"text": "other"}')
    assert overlap(tmp_path / "in", clean.benchmark, clean=tmp_path / "out").kept_documents == 1
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["2.json"]


def test_a_wrappers_own_field_is_searched(clean):
    whole = json.dumps({"example": LEAK, "data": records(["kept"])})
    assert clean("a.json", whole) == (json.dumps({"data": records(["kept"])}), (2, 1, 1))


@pytest.mark.parametrize("column", ["text", "data.text", "data"])
def test_a_column_is_named_with_or_without_its_wrapper(clean, column):
    assert clean("a.json", json.dumps({"data": records(["kept", LEAK])}), columns=[column])[1] == (2, 1, 1)


@pytest.mark.parametrize(
    "columns",
    [
        {"id": [1, 2], "text": ["kept", LEAK]},
        {"id": {"0": 1, "1": 2}, "text": {"0": "kept", "1": LEAK}},
        {"columns": ["text"], "index": [0, 1], "data": [["kept"], [LEAK]]},
    ],
)
def test_columns_are_never_put_out_of_step(clean, columns):
    with pytest.raises(UserError, match="stored column by column"):
        clean("a.json", json.dumps(columns))
    harmless = json.dumps(columns).replace(LEAK, "Nothing here.")
    assert clean("a.json", harmless)[0] == harmless


def test_blank_broken_and_comment_lines_stay(clean):
    lines = [
        "\ufeff# notes\r\n",
        '{"t": "one"},\n',
        "\n",
        '{"t": "cut\n',
        f'{{"t": "{LEAK}"}}\n',
        "null\n",
        "  ",
    ]
    expected = "".join(lines[:4] + lines[5:])
    assert clean("a.jsonl", "".join(lines), bad_lines_as_text=True) == (expected, (4, 3, 1))


def test_a_corpus_of_mixed_encodings_is_kept_byte_for_byte(clean):
    kept = "Größe\n".encode() + "déjà vu\n".encode("cp1252") + b"\x81\x8d\n"
    assert clean("a.txt", LEAK.encode() + b"\n" + kept) == (kept, (4, 3, 1))


@QUICK
@given(st.lists(st.text('ab ,"\t', max_size=6).map("x{}".format) | st.just(LEAK) | st.just('"x'), min_size=1))
@pytest.mark.slow
def test_an_unquoted_tsv_loses_only_the_matched_lines(clean, texts):
    lines = ["id\ttext\n", *(f"{at}\t{each.replace(chr(9), ' ')}\n" for at, each in enumerate(texts))]
    assert clean("a.tsv", "".join(lines))[0] == "".join(line for line in lines if LEAK not in line)


def test_a_writer_that_loses_a_record_is_caught_by_the_count(clean, monkeypatch):
    monkeypatch.setattr(text_parts.TextPart, "_kept", lambda self, stored, dropped: "".join(stored[2:]))
    with pytest.raises(UserError, match="has 2 documents to keep, but the cleaned file would read as 1"):
        clean("a.txt", f"{LEAK}\none\ntwo\n")


def test_hidden_files_and_folders_are_listed(clean, tmp_path):
    (tmp_path / "in" / ".cache").mkdir(parents=True)
    for name in ("a.txt", ".b.txt", ".cache/c.txt"):
        (tmp_path / "in" / name).write_text("Some text")
    result = overlap(tmp_path / "in", clean.benchmark, clean=tmp_path / "out")
    assert (result.documents, result.skipped_files) == (1, [".b.txt", ".cache/"])
    assert "not copied" in result.warnings[0]


def test_an_item_is_found_with_any_accepted_answer(tmp_path):
    item = Item("q", "Peru's coastal capital?", (), "Lima", aliases=("Ciudad de los Reyes",))
    save_items(tmp_path / "items.jsonl", [item])
    lines = [
        "Peru's coastal capital? Ciudad de los Reyes",
        "Peru's coastal capital? Lima",
        "Peru's coastal capital? Ask a guide.",
    ]
    (tmp_path / "a.json").write_text(json.dumps(lines))
    assert overlap(tmp_path / "a.json", tmp_path / "items.jsonl").matched_documents == 2


def test_the_fence_around_a_pasted_table_is_kept_and_is_no_row(clean):
    cleaned = clean("a.csv", f"```csv\nid,text\n1,bread\n2,{LEAK}\n```\n")
    assert cleaned == ("```csv\nid,text\n1,bread\n```\n", (2, 1, 1))


@pytest.mark.parametrize(
    ("encoding", "prose"),
    [
        ("shift_jis", 'これは表示ソフトの"能力"を予想する文章です。\n構造と機能'),
        ("gbk", '這是一個"運動"與\n休息的故事。黒'),
    ],
)
def test_half_of_a_character_is_no_backslash_in_json(clean, encoding, prose):
    def stored(*texts):
        return json.dumps([{"text": each} for each in texts], ensure_ascii=False).encode(encoding)

    assert prose.encode(encoding).endswith(b"\\")
    cleaned = clean("a.json", stored(prose, LEAK, prose), encoding=encoding)
    assert cleaned == (stored(prose, prose), (3, 2, 1))


@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("a.jsonl", lambda rows: {"version": "1", "data": rows}),
        ("a.json", lambda rows: [{"page": 1, "data": rows[:-1]}, {"page": 2, "data": rows[-1:]}]),
    ],
)
def test_a_wrapper_is_known_under_any_name_and_in_a_list(clean, name, wrap):
    first, leak, last = ({"text": each} for each in ("bread", LEAK, "salt"))
    written, counts = clean(name, json.dumps(wrap([first, leak, last])) + "\n")
    assert (json.loads(written), counts) == (wrap([first, last]), (3, 2, 1))


def test_a_table_beside_a_text_goes_with_that_text(clean):
    records = [
        {"ask": LEAK, "rows": [{"a": "x"}, {"a": "y"}]},
        {"ask": "Which is it of all?", "rows": [{"a": "z"}]},
    ]
    written, counts = clean("a.json", json.dumps(records))
    assert (json.loads(written), counts) == (records[1:], (2, 1, 1))


def test_all_that_a_cleaned_folder_lacks_is_named(clean, tmp_path):
    corpus = tmp_path / "corpus"
    (corpus / "web").mkdir(parents=True)
    (corpus / "web" / "a.txt").write_text(f"bread\n{LEAK}\n")
    (corpus / "www").symlink_to("web")
    (corpus / "more.zip").write_bytes(b"PK\x03\x04")
    result = overlap(corpus, clean.benchmark, clean=tmp_path / "out", workers=1)
    assert sorted(result.skipped_files) == ["more.zip", "www/"]
    assert any("not copied" in each and "more.zip" in each and "www/" in each for each in result.warnings)


@pytest.mark.parametrize("around", ["```json\n%s\n```\n", "%s\n// the end\n"])
def test_a_fence_or_comment_after_a_wrapper_makes_no_json_lines(clean, around):
    def stored(*texts):
        return around % json.dumps({"posts": [{"text": each} for each in texts]})

    assert clean("a.json", stored("bread", LEAK, "salt")) == (stored("bread", "salt"), (3, 2, 1))
