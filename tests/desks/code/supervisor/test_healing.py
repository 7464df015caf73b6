import os
import py_compile
import subprocess
import sys
from dataclasses import replace

import pytest

from core import api
from core.desks.code.patterns import belief_of
from core.desks.code.records import Crash, Patch, Service
from core.desks.code.service.supervision import waiting
from core.evidence.beliefs import Review
from core.evidence.clock import today
from core.evidence.events import Outage
from core.evidence.fixes import Fix
from core.evidence.records import Draft
from core.ledger.changes import changing
from tests.support.commands import precedent
from tests.support.heal import AFTER, BEFORE, CHECK, HEALED, PYTHON, SERVICE, STATS
from tests.support.servers import completion

WAIT_FOR_THE_FIX = """
import os, pathlib, time
journal = next(pathlib.Path(os.environ["PRECEDENT_HOME"]).glob("heal/*/*/journal.json"))
while '"repair":null' not in journal.read_text():
    time.sleep(0.02)
"""


def test_a_crash_with_precedent_is_healed_and_becomes_precedent(project, monkeypatch):
    project.remember()
    monkeypatch.chdir(project.folder)
    ran = precedent("heal", "--check", CHECK, "--apply", "--pipeline", "--json", "--", sys.executable, "service.py")
    assert (ran.status, ran.json["ending"], ran.json["runs"]) == (0, "healed", 2)
    assert project.stats == HEALED
    [fix] = project.learned
    assert (fix.body.before, fix.body.after, fix.body.exception) == (STATS, HEALED, "ZeroDivisionError")
    assert [record.body.state for record in project.stored(Patch)] == ["held"]
    assert [record.body.cause for record in project.stored(Outage)] == ["pipeline"]
    assert "Patch to stats.py" not in ran.out and "held" in precedent("heals", "list").out


def test_without_apply_it_only_proposes(project, monkeypatch):
    project.remember()
    monkeypatch.chdir(project.folder)
    ran = precedent("heal", "--check", CHECK, "--", sys.executable, "service.py")
    assert ran.status == 1 and "+    if not readings:" in ran.out
    assert project.stats == STATS and not project.learned


def test_with_no_precedent_it_stops_for_a_person_and_asks_no_model(project, model):
    project.remember("n = row['qty']\n", "n = row.get('qty', 0)\n")
    outcome = project.supervise()
    assert outcome.ending == "refused" and "No precedent" in outcome.reason
    assert project.stats == STATS and model.requests == []
    [crash] = project.stored(Crash)
    assert (crash.body.path, crash.body.line, crash.body.function) == ("stats.py", 2, "mean")
    assert [one.text for one in waiting(project.caller)] == ["The service service is stopped and needs a person."]
    assert precedent("heals", "seen", "service").status == 0
    assert waiting(project.caller) == []


def test_a_fix_for_another_exception_is_no_precedent(project):
    project.remember(exception="KeyError")
    assert "No precedent" in project.supervise().reason


def test_a_pattern_on_the_failing_line_is_no_precedent_for_a_crash_that_it_does_not_explain(project):
    project.remember()
    project.write(service="from stats import mean\nmean(['1', '2'])\n")
    assert "No precedent" in project.supervise().reason


def test_a_fix_that_fits_only_other_lines_is_no_precedent(project):
    project.remember()
    project.write(service="def unused(xs):\n    return sum(xs) / len(xs)\n\ncount = 0\nprint(5 / count)\n")
    assert "No precedent" in project.supervise().reason


def test_a_fix_that_is_retracted_or_set_aside_does_not_heal(project):
    project.remember()
    belief = belief_of(project.stored(Fix)[0])
    review = Review(belief=belief, desk="code", text="", status="emerging", action="retired", on=today())
    with changing(project.caller.open_workspace(), "Dana") as changes:
        changes.save([Draft(belief, review, "test")], "retired")
    assert "set its belief aside" in project.supervise().reason
    with changing(project.caller.open_workspace(), "Dana") as changes:
        changes.set_retracted(Fix, "earlier", True, "wrong")
    assert "No precedent" in project.supervise().reason
    assert project.stats == STATS


@pytest.mark.parametrize(
    ("before", "after", "stats", "call"),
    [
        ("n = row['qty']\n", "n = row.get('qty', 0)\n", "def mean(order):\n    return 2 * order['tip']\n", "{}"),
        (
            "def first(xs):\n    return xs[0]\n",
            "def first(xs):\n    if not xs:\n        return None\n    return xs[0]\n",
            "def mean(rows):\n    head = rows[0]\n    return head\n",
            "[]",
        ),
        (
            "def first(xs):\n    return xs[0]\n",
            "def first(xs):\n    if not xs:\n        return None\n    return xs[0]\n",
            "def mean(rows):\n    return rows[-1]\n",
            "[]",
        ),
        (
            "def rate(a, n):\n    return a / n\n",
            "def rate(a, n):\n    if n == 0:\n        return 0\n    return a / n\n",
            "def mean(rows):\n    return 1 / len(rows)\n",
            "[]",
        ),
        ("top = max(xs)\n", "top = max(xs, default=0)\n", "def mean(rows):\n    return 1 + max(rows)\n", "[]"),
    ],
)
def test_a_pattern_too_plain_for_an_audit_still_fits_the_line_that_crashed(project, before, after, stats, call):
    project.remember(before, after)
    script = f"from stats import mean\nmean({call})\n"
    project.write(stats=stats, service=script, check=script)
    assert project.supervise().ending == "healed"


WRAPPED = "from stats import mean\ntry:\n    mean([])\nexcept Exception as error:\n    raise RuntimeError from error\n"
POOLED = (
    "from concurrent.futures import ProcessPoolExecutor\nfrom stats import mean\n"
    "if __name__ == '__main__':\n    ProcessPoolExecutor(1).submit(mean, []).result()\n"
)


@pytest.mark.parametrize(("service", "check"), [(WRAPPED, "true"), (POOLED, CHECK)], ids=["wrapped", "pooled"])
def test_an_error_that_was_handed_on_is_healed_where_it_arose(project, service, check):
    project.remember()
    project.write(service=service)
    outcome = project.supervise(check, reproduce=True)
    assert (outcome.ending, project.stats) == ("healed", HEALED)
    assert [(crash.exception, crash.path) for crash in outcome.crashes] == [("ZeroDivisionError", "stats.py")]


def test_a_check_that_passes_on_the_bug_proves_nothing_but_the_reproducer_can(project):
    project.remember()
    outcome = project.supervise("true")
    assert outcome.ending == "refused" and "--reproduce" in outcome.reason and project.stats == STATS
    again = subprocess.run([sys.executable, outcome.reproducer], cwd=project.folder, capture_output=True, text=True)
    assert "ZeroDivisionError" in again.stderr
    assert project.supervise("true", reproduce=True).ending == "healed"


def test_a_method_of_a_script_is_reproduced_without_starting_the_script(project):
    project.remember()
    lines = [
        "class Meter:",
        "    def mean(self):",
        "        print('working')",
        "        return sum(self.rows) / len(self.rows)",
        "",
    ]
    lines += ["m = Meter()", "m.rows, m.api_token = [], 'hunter2hunter2'", "m.mean()", ""]
    project.write(service="\n".join(lines))
    outcome = project.supervise("true", reproduce=True)
    assert outcome.ending == "healed" and "hunter2" not in outcome.model_dump_json()


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ("false", "still fails"),
        ("no-such-checker", "could not be run"),
        ("test -e mark || ! touch mark", "still fails"),
    ],
)
def test_a_patch_that_does_not_turn_the_check_is_not_applied(project, check, words):
    project.remember()
    assert words in project.supervise(check).reason
    assert project.stats == STATS


def test_a_check_that_hangs_is_ended(project):
    project.remember()
    assert "did not end" in project.supervise("sleep 60", check_timeout=0.1).reason


def test_the_check_runs_in_a_copy_without_credentials(project):
    project.remember()
    (project.folder / ".env").write_text("DATABASE_URL=x")
    project.write(service=f"import os\nassert os.environ['WAREHOUSE']\n{SERVICE}")
    check = f'test -z "$WAREHOUSE" && test -n "$MODE" && test ! -e .env && touch {project.folder}/mark && {CHECK}'
    variables = {"WAREHOUSE": "postgres://u:p@db", "MODE": "test"}
    assert project.supervise(check, variables=variables, check_variables=("MODE",)).ending == "healed"
    assert not (project.folder / "mark").exists()


def test_a_patch_that_fails_is_rolled_back_and_not_tried_again(project):
    project.remember()
    project.remember(key="twin")
    project.write(service=f"{SERVICE}raise RuntimeError('a mean of zero')\n")
    assert project.supervise().ending == "rolled_back"
    assert project.stats == STATS and not project.learned
    again = project.supervise()
    assert (again.ending, again.runs) == ("refused", 1) and "crashed again" in again.reason


def test_a_rollback_leaves_a_persons_edit_alone(project):
    project.remember()
    project.write(service=f"{SERVICE}open('stats.py', 'a').write('# Dana was here\\n')\nraise RuntimeError\n")
    [patch] = project.supervise().patches
    assert (patch.state, patch.failed) == ("left", True)
    assert project.stats.endswith("# Dana was here\n") and not project.learned


def test_a_patch_that_a_person_replaced_is_not_precedent(project):
    project.remember()
    project.write(service=f"{SERVICE}open('stats.py', 'w').write('mean = len\\n')\n")
    assert project.supervise().ending == "finished"
    assert project.stats == "mean = len\n" and not project.learned


def test_a_service_that_stays_up_verifies_its_patch(project):
    project.remember()
    project.write(service=f"{SERVICE}{WAIT_FOR_THE_FIX}raise SystemExit(4)\n")
    outcome = project.supervise(healthy_after=0.2)
    assert outcome.ending == "refused" and "status 4" in outcome.reason
    assert project.stats == HEALED and len(project.learned) == 1


def test_by_default_a_trial_outlasts_the_time_that_the_crash_took(project, monkeypatch):
    monkeypatch.setattr("core.desks.code.supervisor.job.LEAST_TRIAL", 0.01)
    project.remember()
    project.write(service=f"import time\ntime.sleep(0.2)\n{SERVICE}{WAIT_FOR_THE_FIX}")
    [patch] = project.supervise(healthy_after=None).patches
    assert patch.state == "held" and float(patch.note.partition("stayed up for ")[2].split()[0]) >= 0.4


def test_stale_bytecode_is_deleted_and_the_files_form_is_kept(project):
    project.remember()
    file = project.folder / "stats.py"
    file.write_bytes(f"# coding: latin-1\n# Zoë\n{STATS}".replace("\n", "\r\n").encode("latin-1"))
    file.chmod(0o750)
    py_compile.compile(str(file), invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)
    assert project.supervise().ending == "healed"
    assert file.read_bytes() == f"# coding: latin-1\n# Zoë\n{HEALED}".replace("\n", "\r\n").encode("latin-1")
    assert file.stat().st_mode & 0o777 == 0o750


def test_tests_and_files_outside_the_project_are_never_edited(project, tmp_path):
    project.remember()
    project.write(tests__sums=STATS, service="from tests.sums import mean\nmean([])\n")
    assert "never edits tests" in project.supervise("false").reason
    (project.folder / "stats.py").rename(tmp_path / "stats.py")
    (project.folder / "stats.py").symlink_to(tmp_path / "stats.py")
    project.write(service=SERVICE)
    assert project.supervise().ending == "refused" and project.stats == STATS


def test_a_read_only_file_gets_a_proposal(project):
    project.remember()
    (project.folder / "stats.py").chmod(0o444)
    outcome = project.supervise()
    assert outcome.ending == "proposed" and "read-only" in outcome.reason and project.stats == STATS


def test_a_precedent_that_swallows_the_exception_is_refused(project):
    after = (
        "def average(xs):\n    try:\n        return sum(xs) / len(xs)\n    except ZeroDivisionError:\n        pass\n"
    )
    project.remember(BEFORE, after)
    assert "swallows" in project.supervise().reason and project.stats == STATS


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("if not readings:\n        return 0\n    return sum(readings) / len(readings)", "healed"),
        ("return 2", "refused"),
        ("if not readings:\n        return eval('0')\n    return sum(readings) / len(readings)", "refused"),
    ],
)
def test_a_model_adapts_a_fix_that_the_pattern_cannot_and_sees_no_secret(project, model, body, ending):
    project.remember(
        BEFORE.replace("xs)", "xs, usual)", 1), AFTER.replace("xs)", "xs, usual)", 1).replace("0", "usual")
    )
    project.write(stats=STATS.replace("    return", "    password = 'x9!kQ2mZ7pL'\n    return"))
    model.script = [completion({"code": f"def mean(readings):\n    password = 'REDACTED_1_'\n    {body}"})]
    outcome = project.supervise()
    assert (outcome.ending, outcome.patches[0].by) == (ending, "model")
    assert "x9!kQ2mZ7pL" in project.stats
    assert "x9!kQ2mZ7pL" not in f"{model.requests[0].prompt}{outcome}{project.learned}"


@pytest.mark.parametrize(
    ("service", "cause"),
    [
        ("import os\nos.kill(os.getpid(), 9)\n", "signal"),
        ("raise MemoryError\n", "memory"),
        ("raise RuntimeError('no warehouse') from ConnectionRefusedError(111, 'refused')\n", "dependency"),
    ],
)
def test_passing_trouble_is_restarted_within_a_budget_that_survives_the_supervisor(project, service, cause):
    project.write(service=service)
    first, second = project.supervise(restarts=2), project.supervise(restarts=2)
    assert (first.ending, first.runs, second.runs) == ("gave_up", 3, 1)
    assert {crash.cause for crash in first.crashes} == {cause} and not first.patches


def test_a_job_is_run_once_unless_it_was_declared_safe_to_run_again(project):
    project.write(service="open('sent', 'a').write('mail')\nraise TimeoutError\n")
    outcome = project.supervise(apply=False)
    assert (outcome.ending, (project.folder / "sent").read_text()) == ("gave_up", "mail")


def test_a_dependency_that_comes_back_needs_no_person(project):
    project.write(service="import os\nif not os.path.exists('up'):\n    os.mkdir('up')\n    raise TimeoutError\n")
    assert project.supervise(restarts=1).ending == "finished"
    assert [record.body.state for record in project.stored(Service)] == ["finished"]


def test_a_traceback_that_was_sent_to_a_file_is_still_seen(project):
    project.remember()
    job = api.code.Job(("sh", "-c", f"{PYTHON} service.py >log 2>&1"), CHECK, project.folder, os.environ, apply=True)
    assert api.code.supervise(project.caller, job).ending == "healed"


def test_the_services_own_sitecustomize_still_runs(project):
    project.write(site_extra__sitecustomize="import builtins\nbuiltins.READY = 1\n", service="READY\n")
    assert project.supervise(variables={"PYTHONPATH": "site_extra"}).ending == "finished"


@pytest.mark.parametrize(
    "arguments",
    [
        ("--check", "true", "--", "no-such-program"),
        ("--check", " ", "--", "true"),
        ("--check", "true", "--healthy-after", "nan", "--", "true"),
        ("--check", "true"),
    ],
)
def test_bad_input_is_named(project, monkeypatch, arguments):
    monkeypatch.chdir(project.folder)
    ran = precedent("heal", *arguments)
    assert ran.status == 2 and ran.err and "Traceback" not in ran.err


def test_a_signed_in_person_cannot_have_a_command_run(project):
    job = api.code.Job(("true",), "true", project.folder, {})
    with pytest.raises(api.Forbidden):
        api.code.supervise(replace(project.caller, roles={"code": "manager"}), job)
    with pytest.raises(api.Forbidden):
        api.code.rehearse(replace(project.caller, roles={"code": "viewer"}))
    with pytest.raises(api.Forbidden):
        api.code.overview(replace(project.caller, roles={"ap": "manager"}))


def test_rehearsing_twice_heals_twice_and_adds_one_fix(project):
    project.remember()
    first, second = api.code.rehearse(project.caller), api.code.rehearse(project.caller)
    assert first.outcome.ending == second.outcome.ending == "healed"
    assert "if not amounts" in first.healed_source and "if not amounts" not in second.source
    assert [first.fix] == [second.fix] == [record.key for record in project.learned]
    assert len(project.stored(Service)) == len(project.stored(Outage)) == 1
