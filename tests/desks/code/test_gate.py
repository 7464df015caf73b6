import json
import os
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

from core import api
from core.settings import APP_FOLDER
from tests.support.code import audit, git
from tests.support.commands import precedent

GATE = APP_FOLDER / "packaging" / "gate"
COMMAND = Path(sys.executable).with_name("precedent")
GUARD = "    if column not in COLUMNS:\n        abort(400)\n"
APP = f"""import os
from flask import abort, request
COLUMNS = ("name", "day")
def listing(db):
    column = request.args["sort"]
{GUARD}    size = 20
    start = 0
    end = start + size
    return db.execute(f"SELECT * FROM t ORDER BY {{column}}").fetchall()[start:end]
def legacy(name):
    os.system("ls " + name)
"""


def commit(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Work")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (folder := tmp_path / "shop").mkdir()
    git(folder, "init", "-qb", "main")
    commit(folder, app=APP)
    git(folder, "checkout", "-qb", "change")
    monkeypatch.chdir(folder)
    return folder


def new(folder, **options):
    report = api.answer(api.connect(), api.code.read_paths([folder], base="main", **options), memory=False)
    return [(finding.path, finding.function, finding.rule) for finding in api.code.findings_of(report)]


def test_a_deleted_guard_is_a_new_flaw_and_its_bare_diff_is_not_clean(checkout):
    unchanged = precedent("code", "--base", "main", "--fail-on", "low", "--no-memory", "--json")
    assert (unchanged.status, unchanged.json["verdict"]) == (0, "clean")
    commit(checkout, app=APP.replace(GUARD, ""))
    ran = precedent("code", ".", "--base", "main", "--fail-on", "high", "--no-memory", "--json")
    assert (ran.status, ran.json["details"]["already_there"]) == (3, 1)
    assert [finding["rule"] for finding in ran.json["details"]["findings"]] == ["sql-injection"]
    for context in ("-U0", "-U3"):
        assert audit(git(checkout, "diff", context, "main"), "change.diff").verdict == "review"


def test_a_diff_that_shows_all_it_depends_on_can_be_clean(checkout):
    commit(
        checkout, app=APP.replace("    size", "    # A page.\n    size", 1) + "def twice(n):\n    return 2 * int(n)\n"
    )
    assert audit(git(checkout, "diff", "-U1", "main"), "change.diff").verdict == "clean"


def test_a_flaw_that_moves_is_old_and_its_copy_is_new(checkout):
    git(checkout, "mv", "app.py", "views.py")
    assert new(checkout) == []
    (checkout / "extra.py").write_text('import os\ndef again(name):\n    os.system("ls " + name)\n')
    assert [rule for *_, rule in new(checkout)] == ["shell-injection"]


def test_a_second_value_in_a_flawed_line_is_new(checkout):
    commit(checkout, app=APP.replace('"ls " + name', '"ls -l " + name'))
    assert new(checkout) == []
    commit(checkout, app=APP.replace("(name)", "(name, more)").replace("+ name", "+ name + more"))
    assert new(checkout) == [("app.py", "legacy", "shell-injection")]


def test_what_the_base_mended_later_is_not_held_against_the_branch(checkout):
    git(checkout, "checkout", "-q", "main")
    commit(checkout, app=APP.replace('"ls " + name', '"ls"'))
    git(checkout, "checkout", "-q", "change")
    assert new(checkout) == []


def test_a_base_that_cannot_be_read_names_its_cause(checkout, tmp_path):
    with pytest.raises(api.BadInput, match="nowhere is not a commit"):
        api.code.read_paths([checkout], base="nowhere")
    with pytest.raises(api.BadInput, match="git checkout"):
        api.code.read_paths([tmp_path], base="main")


@pytest.mark.parametrize("base", [None, "main"])
def test_vendored_and_minified_code_is_skipped_and_named(checkout, base):
    flawed = {"py": "def f(x):\n    eval(x)\n", "js": "function f(x){eval(x)};"}
    for name in ("third_party/a.py", "static/js/libs/b.js", "c.min.js", "vendor/views.py"):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(flawed[name[-2:]])
    (checkout / "bundle.js").write_text(flawed["js"] * 40)
    report = api.answer(api.connect(), api.code.read_paths([checkout], base=base), memory=False)
    assert {finding.path for finding in api.code.findings_of(report)} - {"app.py"} == {"vendor/views.py"}
    assert sorted(report.details["skipped"]) == ["bundle.js", "c.min.js", "static/js/libs/", "third_party/"]
    assert "skipped" in report.summary


def test_valid_python_3_14_does_not_block():
    code = 'try:\n    page = t"<p>{1}</p>"\nexcept KeyError, ValueError:\n    page = None\n'
    assert audit(code).details["findings"] == []


def test_a_sanitiser_that_is_emptied_flaws_its_unchanged_callers(checkout):
    git(checkout, "checkout", "-q", "main")
    view = "from flask import request\nimport names\ndef show():\n    return open(names.place(request.args['f']))\n"
    names = "from text import tidy\ndef place(name):\n    return '/srv/' + tidy(name)\n"
    commit(checkout, view=view, names=names, text="import os\ndef tidy(name):\n    return os.path.basename(name)\n")
    (checkout / "text.py").write_text("def tidy(name):\n    return name.strip()\n")
    assert new(checkout) == [("view.py", "show", "path-traversal")]


def test_sarif_counts_its_paths_from_the_repositorys_root(checkout, monkeypatch):
    (checkout / "api").mkdir()
    (checkout / "api" / "a.py").write_text(APP)
    monkeypatch.chdir(checkout / "api")
    report = api.answer(api.connect(), api.code.read_paths(["."]), memory=False)
    [result] = json.loads(api.code.sarif(report))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "api/a.py"


def test_the_hook_judges_what_is_staged_and_not_what_is_on_disk(checkout):
    shutil.copy(GATE / "pre-commit", checkout / ".git" / "hooks")
    git(checkout, "config", "precedent.command", str(COMMAND))
    for text in (APP.replace(GUARD, ""), APP + "SIZE = 1\n"):
        git(checkout, "add", "app.py")
        (checkout / "app.py").write_text(text)
    with pytest.raises(AssertionError, match="SQL injection"):
        git(checkout, "commit", "-m", "Drop the guard")
    git(checkout, "commit", "-am", "Add a size")


def test_the_workflows_command_fails_a_new_flaw_and_leaves_sarif(checkout):
    steps = yaml.safe_load((GATE / "github-workflow.yml").read_text())["jobs"]["audit"]["steps"]
    (checkout.parent / "precedent").mkdir()
    (checkout.parent / "precedent" / "run").symlink_to(COMMAND)
    commit(checkout, app=APP.replace(GUARD, ""))
    ran = subprocess.run(["sh", "-c", steps[2]["run"]], env=os.environ | {"BASE": "main"}, check=False)
    written = json.loads((checkout.parent / steps[3]["with"]["sarif_file"]).read_text())
    assert (ran.returncode, [one["ruleId"] for one in written["runs"][0]["results"]]) == (3, ["sql-injection"])


@pytest.mark.parametrize(
    ("added", "verdict"),
    [("<p>{{ name }}</p>", "clean"), ("<p>{{ name|safe }}</p>", "review"), ("<script>go(b)</script>", "review")],
)
def test_a_changed_template_needs_a_review_only_for_what_is_unescaped_or_unread(checkout, added, verdict):
    (page := checkout / "page.html").write_text("<script>go(a)</script>\n")
    commit(checkout)
    page.write_text(page.read_text() + added)
    assert api.answer(api.connect(), api.code.read_paths([checkout], base="HEAD"), memory=False).verdict == verdict


def test_only_commits_that_can_be_learned_are_offered(checkout):
    commit(checkout, app=APP + "def added():\n    return 1\n")
    git(checkout, "commit", "--amend", "-qm", "Fix by adding")
    commit(checkout, app=APP.replace("size = 20", "size = 25") + "def added():\n    return 1\n")
    git(checkout, "commit", "--amend", "-qm", "Fix the size")
    for history in (checkout, api.Upload("history.txt", git(checkout, "log", "-p", "-U40"))):
        assert [one.subject for one in api.code.candidates(history)] == ["Fix the size"]


@pytest.mark.parametrize("files", [(1, 2, 3, 4), (0, 0, 0, 0), (0, 1, 1, 1)])
def test_a_change_reaches_every_route_that_a_full_audit_follows_to_it(checkout, files):
    guard = "    if x not in ('a', 'b'):\n        raise ValueError\n"
    modules = {"m0": f"import os\ndef f0(x):\n{guard}    return os.system('ls ' + x)\n"}
    for n, (inner, file) in enumerate(pairwise((0, *files))):
        opening = modules.get(f"m{file}", f"from m{inner} import f{n}\n")
        modules[f"m{file}"] = f"{opening}def f{n + 1}(x):\n    return f{n}(x)\n"
    git(checkout, "checkout", "-q", "main")
    commit(
        checkout, **modules, web=f"from m{files[-1]} import f4\ndef page(request):\n    return f4(request.GET['x'])\n"
    )
    (checkout / "m0.py").write_text(modules["m0"].replace(guard, ""))
    assert ("web.py", "page", "shell-injection") in new(checkout)
