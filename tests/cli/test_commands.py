import json
import socket
import subprocess
import sys

import pytest
import typer

from core import api
from core.cli import application
from core.engine.demo_dates import moved, weeks_until
from core.engine.registry import DESKS
from core.evidence import clock
from tests.support.commands import precedent

MATCH, NO_MATCH, BROKEN, *_ = api.examples("pitch")


def test_a_days_work_on_the_command_line(memory, tmp_path):
    demo = ("--workspace", "demo", "--json")
    api.load_demo(api.connect("demo"), ["pitch"])
    listed = precedent("records", "--kind", "investments", *demo).json
    invested_on = moved("2018-02-12", weeks_until(clock.today()))
    assert len(listed) == 40
    first = next(record for record in listed if record["key"] == "inv-01")
    assert (first["kind"], first["standing"], first["happened_at"]) == ("investments", "outcome", invested_on)
    assert (first["body"]["amount"], first["body"]["currency"]) == ("600000", "USD")

    report = precedent("pitch", MATCH, "--out", tmp_path / "memo.md", *demo).json
    assert {"id", "desk", "verdict", "summary", "memory", "claims", "evidence", "withheld", "details"} <= report.keys()
    assert {"kind": "investments", "key": "inv-01", "revision": 1} in [item["record"] for item in report["evidence"]]
    assert (report["details"]["figures"]["raise"], report["details"]["currency"]) == ("2000000", "USD")
    assert (tmp_path / "memo.md").read_text("utf-8").startswith("# Investment committee memo: Pantrypost")
    assert precedent("report", report["id"], *demo).json == report

    assert precedent("retract", "investments", "inv-01", "--why", "wrong", *demo).json["cited_by"] == [report["id"]]
    both = precedent("pitch", MATCH, "--compare", *demo).json
    assert both.keys() == {"on", "off", "diff"} and "inv-01" not in both["on"]["memory"]["precedents"]
    assert precedent("unretract", "investments", "inv-01", *demo).json["retracted"] is False

    deal = precedent("record", report["id"], "--outcome", "invested", "--amount", "250K", *demo).json
    assert (deal["body"]["outcome"], deal["body"]["amount"]) == ("active", "250000")
    assert (
        precedent("deals", "outcome", deal["key"], "--outcome", "exited", "--returned", "1M", *demo).json["revision"]
        == 2
    )
    assert precedent("deals", "flag", "inv-18", "solo_founder", *demo).json["body"]["red_flags"] == ["solo founder"]
    assert precedent("reindex", *demo).json["refused"] == 0
    assert "a gain of $750,000 (4x)" in precedent("pitch", MATCH, "--workspace", "demo").out
    assert [line["desk"] for line in precedent("reports", *demo).json].count("pitch") == 2
    assert precedent("doctor", *demo).status == 0


def test_a_bad_file_in_a_batch_takes_its_place_and_the_rest_go_on(memory, tmp_path):
    (tmp_path / "good.csv").write_text("Who,description,invested_on\nAcme,Anvils,03/04/2021\n")
    files = [tmp_path / "missing.csv", tmp_path / "good.csv"]
    ran = precedent("import", "investments", *files, "--map", "company=Who", "--date-order", "mdy", "--json")
    assert (ran.status, ran.json[0].keys(), ran.json[1]["recallable"]) == (2, {"file", "error"}, True)
    assert [record["key"] for record in precedent("records", "--kind", "investments", "--json").json] == [
        "acme-2021-03-04"
    ]


def test_an_import_while_memory_is_down_is_stored_and_says_so(tmp_path):
    (tmp_path / "rules.txt").write_text("- Call three customers.\n\n# A comment\n")
    ran = precedent("import", "rules", tmp_path / "rules.txt", "--desk", "pitch", "--json")
    assert (ran.status, ran.json[0]["added"], ran.json[0]["recallable"]) == (0, 1, False)
    assert "wait in the outbox" in ran.err
    doctor = precedent("doctor")
    assert doctor.status == 1 and "FAILED  memory" in doctor.out


def test_a_dry_run_stores_nothing(home, tmp_path):
    (tmp_path / "t.csv").write_text(precedent("template", "investments").out)
    assert precedent("import", "investments", tmp_path / "t.csv", "--dry-run", "--json").json[0]["added"] == 1
    assert not home.exists()


def test_thresholds_apply_with_memory_off():
    assert precedent("thresholds", "pitch", "--set", "stages=series A", "--json").json["stages"] == ["series A"]
    assert precedent("pitch", MATCH, "--no-memory", "--json").json["verdict"] == "decline"
    assert precedent("pitch", MATCH, "--no-memory", "--stage", "Series a", "--json").json["verdict"] == "dig_deeper"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["pitch", "missing.pdf"], "cannot be read"),
        (["pitch", "."], "is a folder"),
        (["pitch", MATCH, "--set", "mrr"], "NAME=VALUE"),
        (["pitch", MATCH, "--out", "memo.pdf"], ".docx, .md, .html or .json"),
        (["pitch", MATCH, "--compare", "--no-memory"], "cannot take"),
        (["pitch", MATCH, "--workspace", "../x"], "name"),
        (["import", "cats", MATCH], "no import called cats"),
        (["import", "rules", MATCH], "--desk pitch"),
        (["records", "--kind", "cats"], "no kind"),
        (["retract", "investments", "x", "--why", "y"], "holds nothing"),
        (["record", "r-1", "--outcome", "passed"], "holds nothing"),
        (["record", "--outcome", "passed"], "a report's id"),
        (["thresholds", "pitch", "--set", "tolerance=-1"], "Tolerance"),
        (["nonsense"], "No such command"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(arguments, cause):
    ran = precedent(*arguments)
    assert (ran.status, ran.out) == (2, "") and cause in ran.err


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = precedent("serve", "--port", taken.getsockname()[1])
    assert ran.status == 1 and "is in use" in ran.err


def test_the_installed_command_reads_its_input_and_prints_only_json(tmp_path):
    command = [
        sys.executable,
        "-c",
        "import precedent_desk; precedent_desk.main()",
        "pitch",
        "-",
        "--no-memory",
        "--json",
    ]
    ran = subprocess.run(command, input=BROKEN.read_bytes(), capture_output=True, cwd=tmp_path, check=True)
    assert (json.loads(ran.stdout)["verdict"], ran.stderr) == ("decline", b"")


def test_no_desk_is_imported_until_it_is_used():
    heavy = (*(f"core.desks.{desk.name}." for desk in DESKS), "duckdb", "libcst", "numpy", "hindsight", "groq")
    code = f"import sys, core.cli; core.cli.application([]); print([m for m in sys.modules if m.startswith({heavy})])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_command_leaves_the_whole_ledger_in_its_one_file(home):
    subprocess.run(
        [sys.executable, "-c", "import core.cli; core.cli.main()", "grant", "a@example.com", "viewer"],
        check=True,
        capture_output=True,
    )
    assert [file.name for file in home.glob("ledger.db*")] == ["ledger.db"]


def test_the_listings_name_every_command_with_its_help():
    listed, real = (typer.main.get_command(application(words)).commands for words in ([], None))
    assert {name: command.get_short_help_str(200) for name, command in listed.items()} == {
        name: command.get_short_help_str(200) for name, command in real.items()
    }
