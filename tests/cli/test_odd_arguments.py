"""Every word and flag of every command, given odd values. Each run must answer, or name its fault with status 2."""

import io
import itertools
import json
import random
import shutil
from importlib import import_module

import pytest
import typer

from core import api, cli
from core.engine.demo import SEEDS
from core.engine.registry import DESKS
from tests.ledger.make_format import FORMATS
from tests.support.commands import precedent
from tests.support.fuzzing import raised_at

ODD = [
    "", " ", "-", "0", "-1", "1e999", "nan", "9" * 30, "x" * 5000, "caf\udce9", "a=", "=", "a=b=c", "%_'\"\\",
    "İ\u2028²", "0001-01-01", "9999-12-31", "folder", "empty.csv", "missing/file.md",
]  # fmt: skip
NOT_TRIED = ("serve", "heal", "stop", "doctor", "reindex", "insights", "metrics connect")  # they run or reach servers
SALES = SEEDS / "metric/examples/sales.csv.gz"
METRIC = ["--value", "revenue", "--date", "date", "--by", "region"]


def sound_arguments(me):
    """For the commands that need some. Any other word or required flag is given as `x`."""
    ids = {desk.name: api.reports(me, desk.name)[0].id for desk in DESKS}
    deal, bill = ["investments", "inv-01"], api.ap.queue(me)[0].id
    postmortem, example = api.records(me, "postmortems")[0].key, {d.name: api.examples(d.name)[0] for d in DESKS}
    alert = api.incident.inbox(me, everything=True)[0].key
    return {
        "import": ["investments", SEEDS / "pitch/investments.csv"],
        "template": ["investments"],
        **dict.fromkeys(("retract", "unretract", "inspect", "erase"), deal),
        "correct": [*deal, "--set", "lesson=Ask"],
        "pitch": [example["pitch"]],
        "deals outcome": ["inv-01", "--outcome", "exited"],
        "deals flag": ["inv-01", "solo_founder"],
        "code": [example["code"]],
        "fixes add": api.examples("code")[:2],
        "metric": [SALES, *METRIC, "--period", "2026-W03"],
        "metrics save": ["sales", SALES, *METRIC],
        "metrics suggest": [SALES],
        **{f"metrics {word}": [ids["metric"]] for word in ("rest", "drill", "follow-up")},
        **{f"ap {word}": [example["ap"]] for word in ("read", "check", "confirm")},
        **{f"ap {word}": [bill] for word in ("show", "undo", "recovered")},
        "ap decide": [bill, "--decision", "rejected", "--note", "No"],
        "ap recurring": [api.records(me, "vendors")[0].body.vendor, "--amount", "10"],
        "incident": [example["incident"]],
        **{f"incidents {word}": [alert] for word in ("triage", "dismiss")},
        **{f"incidents {word}": [postmortem] for word in ("show", "correct", "reread")},
        "post": ["A new loaf", "--platform", "instagram"],
        "posts log": ["--platform", "instagram", "--at", "2026-01-05 09:00", "--text", "Rye", "--reach", "10"],
        "report": [ids["pitch"]],
        "record pitch": [ids["pitch"], "--outcome", "passed"],
        "record code": [ids["code"], "--dismiss", api.report(me, ids["code"]).report.details["findings"][-1]["id"]],
        "record metric": [ids["metric"], "--cause", "data_gap"],
        "record ap": [ids["ap"], "--decision", "rejected", "--note", "No"],
        "record incident": [ids["incident"], "--cause", "A full disk"],
        "record post": [ids["post"], "--at", "2026-01-05 09:00", "--reach", "10"],
        "belief": ["pin", api.beliefs(me, "ap")[0].id, "--limit", "5", "--until", "2199-01-01"],
        "replay": ["ap", "--cases", "2"],
        "grant": ["eli@example.com", "viewer"],
        "thresholds": ["pitch"],
    }


def commands(command=None, name=""):
    command = command or typer.main.get_command(cli.application())
    if name == "record":
        for desk in DESKS:
            yield f"record {desk.name}", typer.main.get_command(import_module(f"core.desks.{desk.name}.cli").recording)
    elif hasattr(command, "commands"):
        for word, inner in command.commands.items():
            yield from commands(inner, f"{name} {word}".strip())
    elif name not in NOT_TRIED:
        yield name, command


def odd_runs(name, command, sound):
    words = list(itertools.takewhile(lambda word: not str(word).startswith("--"), sound))
    flags = sound[len(words) :]
    wanted = [p for p in command.params if p.param_type_name == "argument"]
    words += ["x" for p in wanted[len(words) :] if p.required]
    options = [p for p in command.params if p.param_type_name == "option" and not p.is_flag]
    flags += [part for p in options if p.required and p.opts[0] not in flags for part in (p.opts[0], "x")]
    if any("--json" in p.opts for p in command.params):
        flags = ["--workspace", "demo", "--json", *flags]
    start = ["record"] if name.startswith("record ") else name.split()
    for value in ODD:
        yield from ([*start, *words[:at], value, *words[at + 1 :], *flags] for at in range(len(wanted)))
        yield from ([*start, *words, *flags, f"{p.opts[0]}={value}"] for p in options)


def fault_of(arguments):
    try:
        ran = precedent(*arguments)
        if ran.status == 0 and "--json" in arguments:
            json.loads(ran.out)
    except Exception as error:
        return raised_at(error)
    named = (ran.status == 2 and ran.err) or (arguments[0] == "promote" and "cannot be reached" in ran.err)
    return None if ran.status == 0 or named else f"status {ran.status}: {ran.err[-60:]}"


@pytest.mark.parametrize("share", [0.004, pytest.param(1, marks=pytest.mark.slow)])
def test_an_odd_value_gets_an_answer_or_a_named_fault(share, home, tmp_path, monkeypatch):
    (work := tmp_path / "work").mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    (work / "folder").mkdir()
    (work / "empty.csv").touch()
    api.restore(api.connect(), max(FORMATS.iterdir()) / "backup.zip")
    sound, draw, found = sound_arguments(api.connect("demo")), random.Random(0), {}
    api.disconnect()
    shutil.copytree(home, tmp_path / "kept")
    for name, command in commands():
        runs = [run for run in odd_runs(name, command, list(sound.get(name, []))) if draw.random() < share]
        for run in runs:
            if fault := fault_of(run):
                found.setdefault(fault, [str(word)[:60] for word in run])
        api.disconnect()
        shutil.copytree(tmp_path / "kept", home, dirs_exist_ok=True)
    assert found == {}
