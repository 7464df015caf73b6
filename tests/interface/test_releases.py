"""What the manual of a release shows goes on working in every later one."""

import operator
import shlex
import tomllib
from pathlib import Path

import pytest

from core import api, settings
from core.engine.registry import DESKS
from tests.support.commands import precedent

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/commands.toml"))


def holds(value, path):
    step, _, rest = path.partition(".")
    if name := step.removesuffix("[]"):
        if not isinstance(value, dict) or name not in value:
            return False
        value = value[name]
    if step.endswith("[]"):
        return isinstance(value, list) and bool(value) and all(holds(item, rest) for item in value)
    return not rest or holds(value, rest)


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_the_manuals_commands_and_programs_still_run_and_give_their_fields(release, memory, monkeypatch):
    monkeypatch.chdir(settings.APP_FOLDER)
    manual, report = tomllib.loads((release / "commands.toml").read_text("utf-8")), ""
    for command in manual["commands"]:
        words, as_json = shlex.split(command["run"].replace("{report}", report)), command.get("json", True)
        ran = precedent(*words, *["--json"] * as_json)
        assert ran.status == command.get("status", 0), (words, ran.err)
        value = ran.json if as_json else None
        named = command.get("has", "").split()
        paths = [path for name in named for path in (manual["report"].split() if name == "report" else [name])]
        assert [path for path in paths if not holds(value, path)] == [], words
        report = value["id"] if holds(value, "saved") and value["saved"] else report
    for program in sorted(release.glob("*.txt")):
        exec(program.read_text("utf-8"), {})
    assert all(map(callable, operator.attrgetter(*manual["names"].split())(api)))


def test_a_missing_field_and_an_empty_list_are_noticed():
    value = {"a": {"b": None}, "items": [{"x": 1, "y": 1}, {"x": 2}], "none": []}
    found = [path for path in ("a.b", "a.c", "items[].x", "items[].y", "none[].x", "a[].b") if holds(value, path)]
    assert found == ["a.b", "items[].x"]


def test_the_public_face_stays_small():
    assert len(api.__all__) + len(DESKS) <= 60
