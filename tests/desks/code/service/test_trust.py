import pytest

from core import api
from core.desks.code.desk import DESK
from core.evidence.fixes import Fix
from core.evidence.records import Draft
from core.ledger.changes import changing
from tests.support.code import REPEAT, SECONDS_BUG, audit, git, rules, team
from tests.support.commands import precedent
from tests.support.servers import completion

NOISY = {"id": "case", "title": "Capitals", "before": "found = re.match(a, b)", "after": "found = re.search(a, b)"}
MATCHES = "import re\ndef f(rule, text):\n    return re.match(rule, text)\n"
SHIPPING = "def cost(gross, packing, base):\n    weight = gross + packing\n    return base * weight\n"
WRONG_SIGN = {"id": "sign", "title": "Wrong sign", "before": SHIPPING, "path": "shop/post.py"} | {
    "after": SHIPPING.replace("+", "-")
}


def states(caller):
    return {bug.key: bug.state for bug in api.code.taught(caller)}


def history(folder, siblings):
    """A fix, and after it a commit that is none."""
    git(folder, "init", "-q")
    (folder / "jobs.py").write_text("".join(REPEAT.replace("waited", f"waited{n}") for n in range(siblings)))
    for path, code in [("s.py", SECONDS_BUG["before"]), ("s.py", SECONDS_BUG["after"]), ("new.py", "x = 1")]:
        (folder / path).write_text(code + "\n")
        git(folder, "add", ".")
        git(folder, "commit", "-qm", "Fix sessions")


@pytest.mark.parametrize(("siblings", "state"), [(1, "active"), (3, "held_back")])
def test_a_pattern_is_tried_on_its_repository_and_a_commit_that_is_no_fix_stops_nothing(tmp_path, siblings, state):
    history(tmp_path, siblings)
    ran = precedent("fixes", "from-git", tmp_path, "--pick", "HEAD,HEAD~1", "--workspace", "team")
    assert ran.status == 0 and "Left out" in ran.err and "jobs.py:2" in ran.out
    assert [bug["state"] for bug in precedent("fixes", "list", "--workspace", "team", "--json").json] == [state]
    assert len(rules(audit(REPEAT, caller=team()))) == (state == "active")


def test_a_stored_pattern_that_never_met_its_repository_is_only_a_note_until_it_does(tmp_path):
    caller = team()
    fix = Fix(origin="git", **{name: SECONDS_BUG[name] for name in ("title", "before", "after")})
    with changing(caller.open_workspace(), "Dana") as changes:
        changes.save([Draft("ttl", fix, "git")], "imported")
    report = audit(REPEAT, caller=caller)
    assert (report.verdict, report.details["patch"], report.memory.nearest) == ("clean", "", ["ttl"])
    assert states(caller) == {"ttl": "on_trial"}
    history(tmp_path, 0)
    assert precedent("fixes", "try", tmp_path, "--workspace", "team").status == 0
    assert audit(REPEAT, caller=caller).memory.precedents == ["ttl"]


def test_a_noisy_pattern_is_held_back_until_a_person_narrows_and_promotes_it():
    caller = team(NOISY)
    assert states(caller) == {"case": "held_back"} and rules(audit(MATCHES, caller=caller)) == []
    precedent("fixes", "narrow", "case", "--folder", "./auth", "--name", "text", "--workspace", "team")
    assert precedent("fixes", "promote", "case", "--workspace", "team", "--json").json["state"] == "active"
    cases = [(MATCHES, "auth/a.py"), (MATCHES, "oauth/a.py"), (MATCHES.replace("text", "context"), "auth/a.py")]
    assert [len(rules(audit(code, path, caller))) for code, path in cases] == [1, 0, 0]


def test_dismissals_demote_a_pattern_and_a_promotion_overrules_them():
    caller = team(SECONDS_BUG)
    for name in "abc":
        api.code.dismiss(caller, audit(REPEAT, f"{name}.py", caller).id, f"{name}.py:2", "These waits are short")
    assert states(caller) == {"ttl": "on_trial"} and audit(REPEAT, caller=caller).verdict == "clean"
    assert api.code.promote(caller, "ttl").state == "active"


def test_a_pattern_for_an_injection_needs_its_sink():
    before = 'def find(term):\n    where = "name like {}".format(term)\n    return store.lookup(where)'
    caller = team(
        {
            "id": "x",
            "title": "Injection",
            "cwe": "89",
            "before": before,
            "after": before.replace("(term)\n", "(sql_quote(term))\n"),
        }
    )
    api.code.promote(caller, "x")
    code = 'def f(id, orders, mail):\n    text = "Order {} shipped".format(id)\n    return orders.lookup(text)\n'
    assert len(rules(audit(code, caller=caller))) == 1
    assert rules(audit(code.replace("orders.lookup", "mail.send"), caller=caller)) == []


def test_a_fix_with_no_pattern_is_nearest_to_code_like_its_own_and_to_its_function(memory):
    caller = team(WRONG_SIGN)
    other = "def cost(parcel, table):\n    return table[parcel.zone]\n"
    report = audit(SHIPPING.replace("cost", "postage"), caller=caller)
    assert (report.verdict, report.memory.precedents, report.memory.nearest) == ("clean", [], ["sign"])
    cases = [(other, "shop/post.py"), (other, "app.py"), (WRONG_SIGN["after"], "shop/post.py")]
    assert [audit(code, path, caller).memory.nearest for code, path in cases] == [["sign"], [], []]


def test_a_long_change_is_compared_to_its_end_and_a_large_submission_says_that_it_was_not(memory):
    caller = team(WRONG_SIGN)
    code = "".join(f"def step{'s' * n}(load{'s' * n}):\n    return 1\n" for n in range(24)) + SHIPPING
    assert "nearest_not_searched" in {claim.code for claim in audit(code, caller=caller).claims}
    added = "".join(f"+{line}\n" for line in code.splitlines())
    diff = f"--- a/app.py\n+++ b/app.py\n@@ -1 +1,{len(code.splitlines()) + 1} @@\n import os\n{added}"
    assert audit(diff, "change.diff", caller).memory.nearest == ["sign"]


def test_a_model_says_whether_the_nearest_fixs_mistake_is_here_and_changes_no_verdict(model):
    def reply(request):
        said = {"fix": request.id_of("Wrong sign"), "code": request.id_of("1: def cost"), "same_mistake": True}
        return completion({"bugs": [], "fixes": [], "nearest": [said | {"text": "The packing is added again."}]})

    model.script = [reply]
    report = audit(SHIPPING, "shop/post.py", team(WRONG_SIGN))
    [claim] = [claim for claim in report.claims if claim.code == "model_nearest"]
    assert (report.verdict, claim.basis) == ("clean", "generated") and "same mistake" in claim.text


@pytest.mark.parametrize("scope", ["finding", "file", "folder"])
def test_a_dismissal_for_one_paste_does_not_silence_the_next(scope):
    caller, code = team(), "import os\ndef show(name):\n    os.system('cat ' + name)\n"
    report = api.answer(caller, api.code.paste(code))
    api.code.dismiss(caller, report.id, "shell-injection", "Only we call it", scope=scope)
    assert api.answer(caller, api.code.paste(code)).verdict == "clean"
    assert api.answer(caller, api.code.paste(code + "show(input())\n")).verdict == "block"
    assert audit(code, caller=caller).verdict == "block"


def everywhere(folder):
    for file in range(5):
        (folder / f"jobs{file}.py").write_text("".join(REPEAT.replace("waited", f"waited{n}") for n in range(6)))
    return api.code.read_paths([folder])


@pytest.mark.parametrize(
    ("answer", "verdict", "counts"), [("promote", "review", (30, 20)), ("hold-back", "clean", (0, 0))]
)
def test_a_pattern_that_fits_everywhere_holds_the_verdict_and_is_asked_about_once(tmp_path, answer, verdict, counts):
    caller, case = team(SECONDS_BUG), everywhere(tmp_path)
    report = api.answer(caller, case)
    [asked] = report.details["common_patterns"]
    assert (report.verdict, rules(report), asked["fix"], len(asked["places"])) == ("review", [], "ttl", 30)
    assert api.code.fails(report, "medium") and not api.code.fails(report, "high")
    assert "30 places may repeat" in report.summary and "30 places may repeat" in api.code.sarif(report)
    assert [one.report for one in DESK.waiting(caller)] == [report.id]
    assert precedent("fixes", answer, "ttl", "--workspace", "team").status == 0
    assert DESK.waiting(caller) == []
    report = api.answer(caller, case)
    found = api.code.findings_of(report)
    assert (report.verdict, report.details.get("common_patterns")) == (verdict, None)
    assert (len(found), sum(bool(one.fix) for one in found)) == counts


def test_only_what_is_new_and_not_dismissed_makes_a_pattern_common(tmp_path):
    caller, case = team(SECONDS_BUG), everywhere(tmp_path)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Jobs"]):
        git(tmp_path, *command)
    for path in tmp_path.glob("*.py"):
        path.write_text(path.read_text() + (REPEAT if path.name == "jobs0.py" else "x = 1\n"))
    report = api.answer(caller, api.code.read_paths([tmp_path], base="HEAD"))
    [new] = api.code.findings_of(report)
    assert (new.path, report.details["already_there"], report.verdict) == ("jobs0.py", 30, "review")
    api.code.dismiss(caller, report.id, new.id, "Our waits are short", scope="workspace")
    assert api.answer(caller, case).verdict == "clean"


def test_the_summary_counts_every_place_that_a_pattern_on_trial_fits(tmp_path):
    caller = team()
    fix = Fix(origin="git", **{name: SECONDS_BUG[name] for name in ("title", "before", "after")})
    with changing(caller.open_workspace(), "Dana") as changes:
        changes.save([Draft("ttl", fix, "git")], "imported")
    assert "on trial fits 30 places" in api.answer(caller, everywhere(tmp_path)).summary
