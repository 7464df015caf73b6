"""A long postmortem pastes its dead ends too, so one of its lines is no proof by itself."""

import pytest

from core import api
from core.desks.incident.rules.outcomes import Happened
from tests.support.incidents import postmortem, read, said, team, triage

OWN = "spooler: ERROR ribbon cartridge handshake refused by firmware"
DEAD_END = "scanner: ERROR lamp calibration drifted beyond tolerance"
OTHER_FAULT = "stapler: ERROR magazine spring tension lost during cycle"
PASTED = "\n".join([OWN, DEAD_END, OTHER_FAULT, *(f"tray {name} idle" for name in "abcdefghijkl")])
CAUSE, FIX = "The new firmware dropped the old cartridge protocol.", ("Downgrade the firmware", "worked")


def printers(logs=PASTED):
    return team({"PM-1": postmortem(CAUSE, logs, FIX, service="labels", symptom="Labels stopped")})


@pytest.mark.parametrize(
    ("lines", "repeat"), [([OWN], True), ([DEAD_END], False), ([DEAD_END, OTHER_FAULT], False), ([OWN, DEAD_END], True)]
)
def test_a_pasted_line_confirms_only_if_something_ties_it_to_the_cause(lines, repeat):
    report = triage(printers(), "\n".join(["Odd", *lines]))
    assert (report.verdict == "seen_before", "downgrade" in said(report, "do")) == (repeat, repeat)
    assert report.details["hypotheses"][0]["matches"]


def test_such_a_line_is_asked_about_once():
    me = printers()
    [past] = triage(me, f"Odd\n{DEAD_END}").details["hypotheses"]
    api.incident.add_signature(me, past["key"], past["line_to_confirm"])
    assert triage(me, f"Odd again\n{DEAD_END}").verdict == "seen_before"


@pytest.mark.parametrize("stated", [False, True])
def test_a_step_that_did_harm_at_this_very_line_is_not_advised_for_it_again(stated):
    me, alert = printers(f"{OWN}\n{OWN}, giving up"), f"Odd\n{OWN}"
    if stated:
        api.incident.add_signature(me, "PM-1", OWN)
    first = triage(me, alert)
    assert "downgrade" in said(first, "do")
    api.incident.record(me, first.id, Happened(cause="A mouse chewed through a cable.", steps=[("1", "worse")]))
    second = triage(me, alert)
    assert "downgrade" not in said(second, "do") and "downgrade the firmware: made it worse" in said(second, "avoid")
    assert (second.verdict == "seen_before") == stated


def test_a_few_words_that_a_postmortem_puts_in_quotation_marks_are_noticed():
    me = team({"PM-1": '# Jobs died\n\n## Summary\nEach ended with "/opt/key not found" at its start.'})
    assert triage(me, "Odd\nrunner: cannot start job because /opt/key not found here").verdict == "new_trigger"


def test_an_events_age_is_no_slow_call():
    report = triage(team(), "Warning  HookFailed  45s (x2 over 3m)  agent  the hook failed")
    assert "slow call" not in report.model_dump_json()


@pytest.mark.parametrize(
    ("label", "sure"), [("billing-api", True), ("**Web shops**: rebuilt", False), ("6 of the replica pods", False)]
)
def test_a_service_is_sure_only_as_a_plain_name(label, sure):
    assert ("service" not in read(f"# Down\n## Services affected\n- {label}").to_check) == sure


def test_a_date_under_the_writers_name_gives_way_to_the_timeline():
    past = read("# Down\n## Timeline\n- 2026-03-01 22:00 It fell over.\n## Sign-off\nAuthor: Jo\nDate: 2026-03-04")
    assert (str(past.date), "date" in past.to_check) == ("2026-03-01", True)


@pytest.mark.parametrize(
    "body", ["## Summary\nOn 2026-03-03 it fell over.", "## Timeline\n- 2026-03-03 22:00 It fell."]
)
@pytest.mark.parametrize("name", ["pm.md", "2026-03-04-down.md"])
def test_a_titles_date_gives_way_to_an_earlier_beginning(name, body):
    past = read(f"# 2026-03-04: the shop was down\n{body}", name)
    assert (str(past.date), "date" in past.to_check) == ("2026-03-03", True)
    assert "date" not in read(f"# 2026-03-03: the shop was down\n{body}", name).to_check


@pytest.mark.parametrize("titled", ["2016-03-04", "2026-04-03"])
def test_a_titles_date_that_the_files_name_belies_is_not_sure(titled):
    past = read(f"# {titled}: the shop was down\nIt fell over.", "2026-03-04-down.md")
    assert (str(past.date), "date" in past.to_check) == ("2026-03-04", True)


def test_a_quoted_resolution_keeps_its_commands_and_a_quoted_prompt_is_no_cause():
    text = "# Down\n## Root cause\n> _Keep asking how until you find it._\n\nA lock was stale.\n"
    past = read(f"{text}## Resolution\nThen, on the host:\n```\nrm /run/lock\n```\nIt came back.")
    assert past.cause == "A lock was stale."
    assert [quote.text for quote in past.told] == ["Then, on the host: `rm /run/lock`", "It came back."]


def test_who_fixed_it_can_be_emptied():
    me = printers()
    report = triage(me, f"Odd\n{OWN}")
    said_in_turn = [Happened(confirm=True), Happened(people=[""]), Happened()]
    assert [api.incident.record(me, report.id, one).body.people for one in said_in_turn] == [("Dana",), (), ()]
