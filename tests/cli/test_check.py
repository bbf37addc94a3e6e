import argparse
import errno
import json
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from leaklab.cli.main import main
from leaklab.cli.reading_flags import add_reading_flags, reading_options
from leaklab.data.reading import ReadOptions, read_benchmark

QUIZ = (
    "question,A,B,C,D,answer\nUnit of force?,watt,newton,joule,volt,B\nUnit of power?,ohm,volt,watt,watt,C\n"
)


@pytest.fixture(autouse=True)
def quiz(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LEAKLAB_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("USE_TORCH", "AUTO")  # so that the command's own setting does not outlive the test
    Path("physics.csv").write_text(QUIZ)


def test_json_is_one_object_and_warnings_go_to_standard_error(capsys):
    assert main(["check", "physics.csv", "--json"]) == 0
    printed = capsys.readouterr()
    record = json.loads(printed.out)
    assert (record["items"], record["chance"], len(record["fingerprint"])) == (2, 0.25, 16)
    assert record["warnings"] == ["1 item with duplicate choices: physics.csv, row 3."]
    assert record["warnings"][0] in printed.err


def test_the_table_shows_which_columns_were_read(capsys):
    assert main(["check", "physics.csv"]) == 0
    assert "choices read from A, B, C, D" in " ".join(capsys.readouterr().out.split())


def test_a_bad_row_gets_one_line(capsys):
    Path("physics.csv").write_text(QUIZ + "Unit of time?,second,metre,gram,mole,E\n")
    assert main(["check", "physics.csv"]) == 2
    message = (
        'leaklab: physics.csv, row 4: answer "E" but only 4 choices. Fix the row, or pass --skip-bad-rows.\n'
    )
    assert capsys.readouterr() == ("", message)
    assert main(["check", "physics.csv", "--skip-bad-rows"]) == 0


def test_a_split_without_answers_says_so(capsys):
    Path("physics.csv").write_text("question,opa,opb,cop\nUnit of force?,watt,newton,-1\n")
    assert main(["check", "physics.csv"]) == 0
    assert "this split has no answers" in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [
        QUIZ,
        "question,A,B,C,answer\n1 + 1?,2,1,0,C\n",
        'id,question,answer,context,subject\n1,"def f():\n","  return 1\n",Café\u2028,code\n',
        "question,A,B\nUnit of force?,watt,newton\n",
        "question,correct,wrong 1,wrong 2\nUnit of force?,newton,watt,volt\n",
    ],
)
def test_an_export_reads_back_as_the_same_items(content):
    Path("physics.csv").write_text(content, encoding="utf-8")
    assert main(["check", "physics.csv", "--export", "out/items.jsonl"]) == 0
    assert read_benchmark("out/items.jsonl").items == read_benchmark("physics.csv").items


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("physics.csv", "./physics.csv", "would overwrite"),
        ("physics.csv", "link.jsonl", "would overwrite"),
        (".", "items.jsonl", "would become part of"),
        ("physics.csv", "items.csv", "must end in .jsonl"),
        ("physics.csv", ".", "is a folder"),
    ],
)
def test_an_export_spares_its_input(capsys, source, target, message):
    Path("link.jsonl").symlink_to("physics.csv")
    assert main(["check", source, "--export", target]) == 2
    assert message in capsys.readouterr().err
    assert Path("physics.csv").read_text() == QUIZ


def test_a_leading_tilde_need_not_name_a_user(capsys):
    assert main(["check", "~$exam.xlsx", "--export", "o.jsonl"]) == 2
    assert "no such file" in capsys.readouterr().err
    Path("~$exam.csv").write_text(QUIZ)
    assert main(["check", "~$exam.csv", "--export", "~$o.jsonl"]) == 0
    assert Path("~$o.jsonl").exists()


def test_every_option_has_a_flag():
    parser = argparse.ArgumentParser()
    add_reading_flags(parser)
    assert reading_options(parser.parse_args([])) == ReadOptions()
    args = parser.parse_args(["--choice-columns", "p, q", "--choice-columns", "r", "--answer-base", "0"])
    assert reading_options(args) == ReadOptions(choices=["p", "q", "r"], answer_base=0)
    assert {f"reading_{field.name}" for field in fields(ReadOptions)} <= {
        action.dest for action in parser._actions
    }


@pytest.mark.slow
def test_check_loads_no_torch():
    script = (
        "import sys, leaklab.cli.main as cli; cli.main(['check', 'physics.csv']); print(sorted(sys.modules))"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "'leaklab.api.check'" in loaded
    assert "'torch'" not in loaded
    assert "'datasets'" not in loaded


def test_an_export_replaces_only_an_earlier_export(capsys):
    command = ["check", "physics.csv", "--export", "out.jsonl"]
    assert (main(command), main(command)) == (0, 0)
    exported = Path("out.jsonl").read_text()
    Path("out.jsonl").write_text(edited := exported.replace("force", "weight"))
    assert main(command) == 2
    assert "--force" in capsys.readouterr().err
    assert Path("out.jsonl").read_text() == edited
    assert main([*command, "--force"]) == 0
    assert Path("out.jsonl").read_text() == exported
    assert main(["check", "out.jsonl", "--export", "out.jsonl", "--force"]) == 2


def test_a_full_disk_is_one_line_and_keeps_the_earlier_export(capsys, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out.jsonl").write_text("earlier")
    monkeypatch.setattr("os.fsync", no_room)
    assert main(["check", "physics.csv", "--export", "out.jsonl", "--force"]) == 2
    assert (
        capsys.readouterr().err
        == "leaklab: cannot write out.jsonl: No space left on device. Make room, and run it again.\n"
    )
    assert {path.name for path in Path().iterdir()} == {"physics.csv", "out.jsonl"}
    assert Path("out.jsonl").read_text() == "earlier"
