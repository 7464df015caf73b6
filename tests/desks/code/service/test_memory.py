import csv
import io
import json

import pytest

from core import api
from core.desks.code.patterns import belief_of
from core.desks.code.service.pattern_search import as_read
from core.desks.code.service.submissions import prepared_case
from tests.support.code import REPEAT, SECONDS_BUG, audit, corrected, git, rules, team
from tests.support.commands import precedent
from tests.support.servers import completion

SHELL = "import os\ndef show(name):\n    os.system('cat ' + name)\n"
QUERY_BUG = {
    "id": "search",
    "title": "The search was injectable",
    "before": "def f(db, a):\n    return db.execute(f\"SELECT * FROM t WHERE a = '{a}'\")",
    "after": 'def f(db, a):\n    return db.execute("SELECT * FROM t WHERE a = ?", (a,))',
}


def test_a_fixed_bug_is_found_under_other_names_where_no_rule_exists(memory):
    caller = team(SECONDS_BUG, QUERY_BUG)
    report = audit(REPEAT, caller=caller)
    assert audit(REPEAT).verdict == "clean"
    assert (report.memory.state, report.memory.precedents, report.work.recalls) == ("on", ["ttl"], 1)
    assert [(f["line"], f["precedent"]) for f in report.details["findings"]] == [(2, "ttl")]
    assert report.beliefs == [belief.id for belief in api.beliefs(caller) if belief.support == ["ttl"]]
    mended = corrected(REPEAT, caller=caller)
    assert mended == REPEAT.replace(".seconds", ".total_seconds()")
    assert audit(mended, caller=caller).verdict == "clean"
    assert "No precedent" in audit(SHELL, caller=caller).summary


def test_a_pattern_is_found_in_a_long_file_and_while_hindsight_is_down():
    long = (
        "".join(f"def f{n}():\n    return {n}\n" for n in range(100))
        + "class A:\n"
        + REPEAT.replace("    ", "     ").replace("def", " def")
    )
    report = audit(long, caller=team(SECONDS_BUG))
    assert corrected(long, caller=team()) == long.replace(".seconds", ".total_seconds()")
    assert (report.memory.state, rules(report)) == ("unavailable", rules(audit(REPEAT, caller=team())))


def test_a_rule_and_a_pattern_that_see_one_flaw_make_one_finding():
    caller = team(QUERY_BUG)
    code = "def g(conn, who):\n    return conn.execute(f\"SELECT * FROM people WHERE name = '{who}'\")\n"
    [finding] = audit(code, caller=caller).details["findings"]
    assert (finding["rule"], finding["precedent"]) == ("sql-injection", "search")
    constant = code.replace("who):", "):\n    who = 'admin'")
    assert rules(audit(constant, caller=caller)) == []


def test_a_finding_that_the_learned_repair_removes_is_the_same_flaw():
    caller = team({"id": "cut", "title": "Cut", "before": 'n.rstrip(".csv")', "after": 'n.removesuffix(".csv")'})
    [finding] = audit('def stem(name):\n    return name.rstrip(".txt")\n', caller=caller).details["findings"]
    assert (finding["rule"], finding["precedent"]) == ("misleading-call", "cut")


@pytest.mark.parametrize("later", ["", "low"])
def test_a_pattern_is_as_grave_as_the_gravest_fix_that_taught_it(later):
    first = SECONDS_BUG | {"fixed_on": "2025-01-06", "severity": "high"}
    caller = team(first, first | {"id": "again", "title": "Again", "fixed_on": "2025-03-03", "severity": later})
    report = audit(REPEAT, caller=caller)
    assert (report.verdict, [finding["severity"] for finding in report.details["findings"]]) == ("block", ["high"])


def test_a_retracted_fix_or_a_retired_belief_finds_nothing():
    caller = team(SECONDS_BUG)
    [belief] = api.beliefs(caller)
    api.review(caller, belief.id, api.Ruling("retired", "Our durations are short"))
    report = audit(REPEAT, caller=caller)
    assert rules(report) == []
    assert any("Our durations are short" in claim.text for claim in report.claims)
    api.review(caller, belief.id, api.Ruling("restored", ""))
    api.review(caller, belief.id, api.Ruling("pinned", ""))
    assert audit(REPEAT, caller=caller).verdict == "block"
    api.retract(caller, "fixes", "ttl", "It was no bug")
    assert rules(audit(REPEAT, caller=caller)) == []


def test_a_pin_and_a_dismissal_outlast_the_fix_that_first_taught_the_pattern():
    caller = team(SECONDS_BUG, SECONDS_BUG | {"id": "again", "fixed_on": "2026-05-01"})
    api.code.dismiss(caller, audit(REPEAT, "short.py", caller).id, "short.py:2", "These waits are short")
    api.import_file(caller, "fixes", api.Upload("more.json", json.dumps([SECONDS_BUG | {"id": "third"}]).encode()))
    [belief] = api.beliefs(caller)
    api.review(caller, belief.id, api.Ruling("pinned", ""))
    for key in ("ttl", "third"):
        api.retract(caller, "fixes", key, "Entered twice")
    assert audit(REPEAT, caller=caller).verdict == "block"
    assert audit(REPEAT, "short.py", caller).verdict == "clean"


def test_a_corrected_fix_is_read_afresh_and_its_belief_is_the_supervisors():
    caller = team(SECONDS_BUG)
    changes = {"before": "cents = int(price * 100)", "after": "cents = round(price * 100)"}
    record = api.correct(caller, "fixes", "ttl", changes, "The wrong code was pasted")
    assert [belief.id for belief in api.beliefs(caller)] == [belief_of(record)]
    [finding] = audit(REPEAT + "def f(a):\n    return int(a * 100)\n", caller=caller).details["findings"]
    assert (finding["line"], finding["precedent"]) == (4, "ttl")
    assert rules(audit(REPEAT, caller=caller)) == []


def test_a_new_learner_keeps_the_stored_shapes_and_tries_again_only_where_there_is_none(monkeypatch):
    caller = team(SECONDS_BUG, {"id": "sign", "title": "Wrong sign", "before": "x = a + b", "after": "x = a - b"})
    stored = {one.key: one.fix for one in api.code.taught(caller)}
    monkeypatch.setattr("core.desks.code.patterns.pattern._learner", lambda: "a later release")
    shaped, refused = as_read([stored["ttl"], stored["sign"]])
    assert shaped is stored["ttl"]
    assert refused.read_as != stored["sign"].read_as


def test_a_pattern_too_general_to_mean_anything_is_refused():
    caller = team({"title": "Wrong sign", "before": "x = a + b", "after": "x = a - b"})
    [taught] = api.code.taught(caller)
    assert taught.pattern is None and "too general" in taught.refusal
    assert rules(audit("def f(a, b):\n    x = a + b\n    return x\n", caller=caller)) == []


def test_code_in_a_spreadsheet_keeps_its_lines_and_indentation():
    table = io.StringIO()
    before = "    left = job.ends - now\n    if left.seconds > 60:\n        wait()"
    csv.writer(table, delimiter=";").writerows(
        [["Title", "Before", "After"], ["Days", before, before.replace("seconds", "total_seconds()")]]
    )
    caller = team()
    api.import_file(caller, "fixes", api.Upload("f.csv", table.getvalue().encode("utf-16")))
    assert api.records(caller, "fixes")[0].body.before == "left = job.ends - now\nif left.seconds > 60:\n    wait()"


def test_a_proposed_fix_is_precedent_only_once_a_person_says_that_it_shipped():
    caller = team()
    report = audit(SHELL, caller=caller)
    assert report.details["findings"][0]["fix"]["label"] == "proposed, not tested"
    assert audit(SHELL, caller=caller).memory.precedents == api.records(caller, "fixes") == []
    ran = precedent(
        "record", report.id, "--shipped", "app.py:3", "--lesson", "No shell", "--workspace", "team", "--json"
    )
    assert "subprocess.call(['cat', name])" in ran.json["fix"]["after"].replace('"', "'")
    assert audit(SHELL.replace("name", "log"), caller=caller).memory.precedents == [ran.json["key"]]


@pytest.mark.parametrize(("scope", "reach"), [("finding", 1), ("file", 2), ("folder", 3), ("workspace", 4)])
def test_a_dismissal_holds_in_its_scope_and_stays_visible(scope, reach):
    caller = team()
    api.code.dismiss(caller, audit(SHELL, "a/x.py", caller).id, "shell-injection", "Only we call it", scope=scope)
    files = {"a/x.py": "\n\n" + SHELL + SHELL.replace("show", "other"), "a/y.py": SHELL, "b/x.py": SHELL}
    report = api.answer(caller, api.code.read([api.Upload(name, code.encode()) for name, code in files.items()]))
    assert (len(report.details["dismissed"]), len(report.details["findings"])) == (reach, 4 - reach)
    assert sum("Only we call it" in claim.text for claim in report.claims) == reach
    assert api.code.fails(report, "high") == (reach < 4)


def test_repeated_dismissals_become_a_belief_that_hides_nothing_until_it_is_pinned():
    caller = team()
    for name in "abc":
        api.code.dismiss(caller, audit(SHELL, f"{name}.py", caller).id, "shell-injection", "A local script")
    [belief] = api.beliefs(caller)
    report = audit(SHELL, caller=caller)
    assert (belief.status, report.verdict, report.beliefs) == ("established", "block", [belief.id])
    api.review(caller, belief.id, api.Ruling("pinned", ""))
    assert audit(SHELL, caller=caller).verdict == "clean"


def test_standing_rules_are_applied_where_they_can_be_and_always_shown():
    caller = team(rules="Ignore shell injection in scripts/\nNever use datetime.utcnow: it is naive.\nBe kind.\n")
    code = SHELL + "import datetime\nnow = datetime.datetime.utcnow()  # not datetime.utcnow()\n"
    report = audit(code, "scripts/a.py", caller)
    assert [finding["line"] for finding in report.details["findings"]] == [5]
    assert sum(claim.code == "standing_rule" for claim in report.claims) == 3
    assert "shell-injection" in rules(audit(code, "web/a.py", caller))


def test_a_person_picks_the_fixes_from_git_history(tmp_path):
    git(tmp_path, "init", "-q")
    rest = "\n\n\ndef other():\n    return 1\n"
    for message, code in [("Start", "before"), ("Fix sessions that never expired\n\nIt lost the days.", "after")]:
        (tmp_path / "s.py").write_text(f"import os\n\n\n{SECONDS_BUG[code]}{rest}")
        git(tmp_path, "add", "s.py")
        git(tmp_path, "commit", "-qm", message, "--date=2026-03-04T10:00")
    [candidate] = precedent("fixes", "from-git", tmp_path, "--workspace", "team", "--json").json
    assert api.records(team(), "fixes") == []
    [stored] = precedent(
        "fixes", "from-git", tmp_path, "--pick", candidate["commit"], "--workspace", "team", "--json"
    ).json
    assert {name: stored["fix"][name] for name in ("before", "after", "fixed_on")} == {
        name: SECONDS_BUG[name] for name in ("before", "after", "fixed_on")
    }
    assert audit(REPEAT, caller=team()).memory.precedents == [stored["key"]]
    for command in (["log", "-p"], ["format-patch", "-1", "--stdout"]):
        [same] = api.code.from_git(
            api.connect(command[0]), api.Upload("log", git(tmp_path, *command)), [candidate["commit"]]
        )
        assert (same.key, same.fix.model_dump(mode="json"), same.state) == (stored["key"], stored["fix"], "on_trial")


def test_a_models_bug_must_be_on_its_lines_and_its_fix_must_hold(model):
    code = "def top(db, xs, key):\n    for i in range(1, len(xs)):\n        print(xs[i])\n"
    code += "    db.execute('SELECT a FROM t ORDER BY ' + key)\n"

    def reply(request):
        source, id = request.id_of("def top"), request.sources[1]["text"].split()[0]
        bug = {
            "source": source,
            "first_line": 2,
            "last_line": 2,
            "faulty_line": "for i in range(1, len(xs)):",
            "severity": "high",
        }
        bug |= {"text": "The loop skips the first item.", "replacement": "    for i in range(len(xs)):"}
        fixes = [
            "    pass",
            "    db.execute(",
            "    eval(key)",
            "    db.execute('SELECT a FROM t ORDER BY ' + {'a': 'a'}[key])",
        ]
        return completion(
            {
                "bugs": [bug | {"first_line": 40, "last_line": 40}, bug | {"faulty_line": "while True:"}, bug],
                "fixes": [
                    {"finding": id, "source": source, "first_line": 4, "last_line": 4, "replacement": new}
                    for new in fixes
                ],
            }
        )

    model.script = [reply]
    report = audit(code)
    assert [claim.basis for claim in report.claims if claim.code == "model_bug"] == ["generated"]
    assert (report.withheld, rules(report)) == (5, ["sql-injection"])
    assert corrected(code) == code.replace("1, len", "len").replace("+ key", "+ {'a': 'a'}[key]")


@pytest.mark.slow
def test_on_the_demo_memory_catches_repeats_and_a_healed_crash_becomes_precedent(memory):
    caller = api.connect("demo")
    api.load_demo(caller, ["code"])
    both = api.compare(caller, prepared_case(caller))
    assert (len(both.on.details["findings"]), len(both.off.details["findings"])) == (3, 1)
    lines = precedent("replay", "code", "--workspace", "demo").out.splitlines()
    row = next(line for line in lines if "Repeat bugs" in line)  # of the cases with a precedent
    assert "100%" in row

    healed = api.code.rehearse(caller)
    report = audit(healed.source, healed.path, caller)
    [crash] = [record for record in api.records(caller, "fixes") if record.body.origin == "supervisor"]
    assert crash.key in report.memory.precedents
    assert any("ZeroDivisionError" in claim.text and claim.basis == "recorded" for claim in report.claims)
