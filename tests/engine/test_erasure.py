"""A word is planted in a record, the product uses the record in every way it can, and an erase must find each copy."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core import api
from core.desks.code.records import Crash
from core.desks.post.service.briefs import continued
from core.engine.inspector import Insight, hindsight_facts
from core.engine.promotion import source_of
from core.evidence import clock
from core.evidence.records import Draft
from core.evidence.rules import Rule
from core.evidence.telltales import Telltales, Vocabulary
from core.ledger.changes import changing
from core.ledger.reports import save_reports
from tests.desks.incident.rules.test_plan import ALERT, LINE
from tests.engine.test_readings import DECK
from tests.support import code, incidents, metric_shops, posts
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.heal import Project
from tests.support.payables import Company, invoice

WORD = "Zorblatt"
AROUND = st.text("aZ9 _-.\né李[", max_size=20)
CAUSE = f"pgbouncer reached max_client_conn after the {WORD} sale."


def holding(home):
    """The files that have the word anywhere in their bytes, the ledger's included."""

    def has_it(path):
        data = pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else path.read_bytes()
        return WORD.lower().encode() in data.lower()

    return [path.name for path in home.rglob("*") if path.is_file() and has_it(path)]


def erased(me, home, kind, key):
    """Whatever holds the word afterwards is listed, before and after. All that is left still opens."""
    assert holding(home)
    before = api.erase(me, kind, key, dry_run=True)
    assert api.get_record(me, kind, key)
    after = api.erase(me, kind, key)
    assert (before.reach(), before.stays) == (after.reach(), after.stays)
    listed = {(one.kind, key) for one in after.stays if WORD.lower() in " ".join(one.words) for key in one.keys}
    found = set()
    for record in [*api.records(me), *api.records(me, retracted=True)]:
        revisions = api.inspect(me, record.body.kind, record.key).revisions
        found |= {(record.body.kind, record.key)} if WORD.lower() in str(revisions).lower() else set()
    for saved in (api.report(me, line.id) for line in api.reports(me)):
        api.export_report(saved.report, "md")
        found |= {("reports", saved.report.id)} if WORD.lower() in str(saved).lower() else set()
    assert found == {one for one in listed if one[0] != "files"}
    assert bool(holding(home)) == bool(listed)
    return sorted({kind for kind, _ in listed})


def pin_every_belief(me, desk, **terms):
    beliefs = api.beliefs(me, desk)
    assert beliefs
    for belief in beliefs:
        api.review(me, belief.id, api.Ruling("pinned", **terms))


def confirmed_twice(me):
    """Each incident is recorded from a triage that went by the one before."""
    for _ in range(2):
        report = incidents.triage(me, ALERT)
        steps = [(str(step["number"]), "worked") for step in report.details["steps"][:1]]
        yield api.incident.record(me, report.id, api.incident.Happened(confirm=True, steps=steps, pipeline=True)).key


@pytest.mark.parametrize("retracted_first", [False, True])
def test_an_erased_cause_leaves_the_incidents_recorded_from_it_and_the_next_triage(home, retracted_first):
    me = incidents.team({"pm": incidents.postmortem(CAUSE, LINE, (f"Paged {WORD}", "worked"))})
    recorded = list(confirmed_twice(me))
    assert all(WORD in api.incident.postmortem(me, key).body.cause for key in recorded)
    pin_every_belief(me, "incident")
    incidents.triage(me, ALERT)
    if retracted_first:
        api.retract(me, "postmortems", "pm", "Personal")
    assert erased(me, home, "postmortems", "pm") == []
    assert [api.incident.postmortem(me, key).body.cause for key in recorded] == ["", ""]
    assert "erased" not in incidents.triage(me, ALERT).summary and api.records(me, "outages") == []


def test_the_copies_leave_hindsight_too(memory, home):
    me = incidents.team({"pm": incidents.postmortem(CAUSE, LINE)})
    recorded = [("postmortems", key) for key in confirmed_twice(me)]
    recorded += [("outages", f"incident-{key}") for _, key in recorded]
    api.index(me)

    def facts():
        return [WORD in str(hindsight_facts(me, *ref)) for ref in recorded]

    assert facts() == [True] * 4
    assert api.erase(me, "postmortems", "pm").left_hindsight and facts() == [False] * 4


def test_what_a_person_typed_is_no_copy_and_is_listed(home):
    me = incidents.team({"pm": incidents.postmortem(CAUSE, LINE)})
    own = f"{WORD} had halved the pgbouncer pool."
    key = api.incident.record(me, incidents.triage(me, ALERT).id, api.incident.Happened(cause=own)).key
    assert "postmortems" in erased(me, home, "postmortems", "pm")
    assert api.incident.postmortem(me, key).body.cause == own


def test_a_teams_failure_family_leaves_the_incident_that_confirmed_its_diagnosis(home):
    me, line = incidents.team(), "ERROR the till drawer jammed"
    said = f'causes = "{WORD} overfills it"\nchecks = ["Call {WORD}"]\nphrases = ["drawer jammed"]\nexample = "{line}"'
    api.import_file(me, "families", api.Upload("ours.toml", f'[[family]]\ntitle = "Jam by {WORD}"\n{said}'.encode()))
    happened = api.incident.Happened(confirm=True)
    assert WORD in str(api.incident.record(me, incidents.triage(me, line).id, happened))
    assert erased(me, home, "families", api.records(me, "families")[0].key) == []


def test_a_rule_promoted_from_an_observation_loses_the_name_and_keeps_the_rest(home):
    me = incidents.team({"pm": incidents.postmortem(CAUSE, LINE)})
    rule = Rule(desk="incident", text=f"A {WORD} sale fills the pool.")
    with changing(me.required_workspace(), "Dana") as changes:
        changes.save([Draft("r", rule, source_of(Insight("observation", "", rule.text, 0, [])))], "promoted")
    assert erased(me, home, "postmortems", "pm") == []
    assert api.get_record(me, "rules", "r").body.text == "A [erased] sale fills the pool."


def test_erasing_a_copy_leaves_the_original(home):
    me = incidents.team({"pm": incidents.postmortem(CAUSE, LINE)})
    first, _ = confirmed_twice(me)
    assert "postmortems" in erased(me, home, "postmortems", first)
    assert api.incident.postmortem(me, "pm").body.cause == CAUSE


@pytest.mark.parametrize("kind", ["alerts", "postmortems"])
def test_an_alert_its_triage_and_its_incident_lose_their_words_together(home, kind):
    me = incidents.team()
    api.incident.receive(me, f"Checkout fails for {WORD}\nERROR no account for {WORD.lower()}@example.com".encode())
    [alert] = api.incident.inbox(me)
    case = api.incident.case_of(me, alert.key)
    report = api.incident.mark_triaged(me, case, api.answer(me, case))
    incident = api.incident.record(me, report.id, api.incident.Happened(cause="An account was closed."))
    assert erased(me, home, kind, alert.key if kind == "alerts" else incident.key) == []


@pytest.mark.parametrize("kind", ["resolutions", "codings"])
def test_a_decisions_words_leave_the_queue_which_keeps_its_invoice(home, kind):
    company = Company()
    [report] = company.reports(invoice("A", price="12.00", freight="40"))
    said = {"note": f"{WORD} agreed"} if kind == "resolutions" else {"approver": WORD, "note": "Agreed"}
    api.ap.decide(company.me, [report.id], "approved", **said)
    company.reports(invoice("B", price="12.00", freight="40"))
    pin_every_belief(company.me, "ap", limit="50", until=clock.today())
    assert erased(company.me, home, kind, api.records(company.me, kind)[0].key) == []
    assert "A" in company.export() and "approved" in api.ap.audit_trail(company.me).csv


@pytest.mark.parametrize("note", [f"{WORD} of Acme agreed", WORD.lower()])
@pytest.mark.parametrize("how", ["no exception", "in part", "a resolution", "undone"])
def test_a_note_leaves_its_invoice_which_is_still_paid_once(home, how, note):
    company = Company()
    [report] = company.reports(invoice("A") if how == "no exception" else invoice("A", freight="40"))
    if how == "no exception" and report.verdict == "auto_approve":
        api.ap.undo(company.me, report.id, reopen=True)
    said, part = "Fine" if how == "undone" else note, "10" if how == "in part" else None
    [item] = api.ap.decide(company.me, [report.id], "approved", said, amount=part)
    if how == "undone":
        api.ap.undo(company.me, item.id, note)
        api.ap.decide(company.me, [item.id], "approved", "Fine")
    assert bool(api.records(company.me, "resolutions")) == (how in ("a resolution", "undone"))
    company.reports(invoice("B", freight="40"))
    before = api.get_record(company.me, "queue", item.id).body
    assert erased(company.me, home, "queue", item.id) == []
    assert api.get_record(company.me, "queue", item.id).body == before.model_copy(update={"note": "[erased]"})
    assert api.report(company.me, item.report).case.invoice == item.invoice and "A" in company.export()
    with pytest.raises(api.BadInput, match="no note"):
        api.erase(company.me, "queue", item.id)


@pytest.mark.parametrize("action", ["retired", "corrected", "pinned"])
def test_a_managers_reason_leaves_the_review_and_its_rule(home, action):
    me = incidents.team({"pm": incidents.postmortem("The pool was full.", LINE, ("Restarted it", "worked"))})
    belief = api.beliefs(me, "incident")[0]
    api.review(me, belief.id, api.Ruling(action, f"{WORD} knows better"))
    incidents.triage(me, ALERT)
    assert erased(me, home, "reviews", belief.id) == []
    assert api.get_record(me, "reviews", belief.id).body.action == action


def test_a_report_that_never_used_the_record_keeps_a_word_that_it_has_by_chance(home):
    me = incidents.team()
    saved = api.report(me, incidents.triage(me, ALERT).id)
    incidents.team({"pm": incidents.postmortem(CAUSE, LINE)})
    report = saved.report.model_copy(update={"summary": f"A model or a linter says {WORD}."})
    with changing(me.required_workspace(), "Dana") as changes:
        save_reports(changes, [(report, saved.case)])
    assert erased(me, home, "postmortems", "pm") == ["reports"]
    assert api.report(me, report.id).report == report


def test_a_later_turn_loses_what_it_carried_and_another_conversation_keeps_what_was_typed(home):
    me, said = posts.brand(posts.history(12)), f"A cup of coffee with {WORD} today"

    def two_turns(first):
        report = api.answer(me, first)
        return report, api.answer(me, continued(api.post.brief("Shorter", "instagram"), first, report))

    plan, later = two_turns(api.post.brief(said, "instagram", draft=said))
    _, other = two_turns(api.post.brief(f"Thank {WORD} for the flowers", "instagram"))
    key = api.post.record(me, plan.id, api.post.Measured(at="2026-06-01 09:00", counts={"reach": 9000})).key
    assert WORD in str(api.report(me, later.id).case)
    api.erase(me, "posts", key)
    assert WORD not in str(api.report(me, later.id)) and WORD in str(api.report(me, other.id).case)


def test_what_went_to_the_bank_stays_and_the_command_says_so_before_and_after(home):
    company = Company()
    [report] = company.reports(invoice("A", freight="40"))
    api.ap.decide(company.me, [report.id], "approved", "Agreed", approver=WORD)
    company.export()
    command = ("erase", "codings", api.records(company.me, "codings")[0].key, "--workspace", "books")
    said = [precedent(*command, *flags) for flags in ((), ["--dry-run"], ["--yes"])]
    assert [ran.status for ran in said] == [2, 0, 0]
    assert all("1 among the batches (1)" in ran.out + ran.err and "the bank" in ran.out + ran.err for ran in said)


@pytest.mark.parametrize("kind", ["investments", "confirmations"])
def test_a_companys_name_leaves_every_audit_of_its_deck(home, kind):
    me = api.connect("fund", "Dana")
    deck = api.pitch.read(DECK.replace("Kilnworks", WORD) if kind == "investments" else DECK)
    first, second = api.answer(me, deck), api.answer(me, deck)
    [name] = [one.id for one in first.readings if one.field == "company"]
    api.confirm(me, [name], WORD)
    if kind == "investments":
        name = api.pitch.record(me, second.id, api.pitch.Happened(outcome="passed"), description="Scheduling").key
    assert erased(me, home, kind, name) == []


def test_a_fix_leaves_what_was_shipped_and_dismissed_after_it(home):
    me = code.team(code.SECONDS_BUG | {"title": f"Sessions of {WORD} never expired", "lesson": f"Ask {WORD.lower()}."})
    for name, say in (("a.py", api.code.record), ("b.py", lambda *finding: api.code.dismiss(*finding, "Short jobs"))):
        report = code.audit(code.REPEAT, name, me)
        say(me, report.id, api.code.findings_of(report)[0].id)
    pin_every_belief(me, "code")
    code.audit(code.REPEAT, "b.py", me)
    assert erased(me, home, "fixes", "ttl") == []


def test_a_lesson_leaves_the_fix_that_the_supervisor_made_from_it_and_a_crash_takes_its_reproducer(home, tmp_path):
    project = Project(tmp_path / "project")
    project.remember(lesson=f"{WORD} sends empty batches.")
    project.supervise()
    assert project.learned and erased(project.caller, home, "fixes", "earlier") == []
    assert list(home.rglob("reproduce.py"))
    api.erase(project.caller, "crashes", project.stored(Crash)[0].key)
    assert list(home.rglob("reproduce.py")) == []


def shop_of(me, folder):
    rows = metric_shops.shop(["segment"])
    rows["store"] = rows["store"].astype(str) + f" {WORD}"
    return metric_shops.metric_of(me, rows, folder)


def test_a_stored_table_goes_with_the_last_metric_that_reads_it(home, tmp_path):
    me = api.connect("shop", "Dana")
    metric = shop_of(me, tmp_path)
    for name in ("Takings", "Turnover"):
        api.metric.save_metric(me, metric, name)
    report = api.answer(me, api.metric.inquire(me, api.metric.saved_metric(me, "Takings"), metric_shops.WEEK))
    api.metric.scan(me, ["Takings"])
    key = api.metric.record(me, report.id, cause="segment", note=f"{WORD} closed").key
    assert "It is still read by Takings, Turnover" in api.erase(me, "investigations", key, dry_run=True).text()
    api.import_file(me, "events", table(f"id,kind,starts,text\ne,other,2020-01-01,{WORD} closed"))
    assert "files" in [one.kind for one in api.erase(me, "events", "e").stays]
    api.erase(me, "investigations", key)
    assert "still read by Takings" in api.erase(me, "metrics", "turnover").text()
    assert erased(me, home, "metrics", "takings") == [] == api.records(me, "metric_scans")


@pytest.mark.parametrize("kind", ["posts", "rules", "profiles"])
def test_a_brands_words_leave_its_plans_its_calendar_and_its_profile(home, kind):
    me = posts.brand(posts.history(12))
    rules = ["Never use emoji.", *[f"Never mention {WORD}."] * (kind != "posts")]
    api.post.save_profile(me, {"rules": rules, "name": WORD * (kind == "profiles")})
    key = {"profiles": "brand", "rules": next(r.key for r in api.records(me, "rules") if r.body.text == rules[-1])}
    if kind == "posts":
        caption = f"A cup of coffee with {WORD} today"
        plan = posts.ask(me, draft=caption)
        key[kind] = api.post.record(me, plan.id, api.post.Measured(at="2026-06-01 09:00", counts={"reach": 9000})).key
        entry = {"day": clock.today(), "platform": "instagram", "caption": caption, "post": key[kind]}
        api.post.save_entry(me, entry)
    posts.ask(me)
    assert erased(me, home, kind, key[kind]) == []
    assert [record.body.text for record in api.records(me, "rules")] == rules[:1] * (kind != "profiles")


def use_payables(me):
    api.ap.check(me, Company(me.workspace).bills(invoice(freight="40")))


USES = {
    "ap": use_payables,
    "code": lambda me: code.audit(code.REPEAT, caller=me),
    "incident": lambda me: incidents.triage(me, ALERT),
    "pitch": lambda me: api.answer(me, api.pitch.read(DECK)),
    "post": posts.ask,
}
IMPORTED = [
    ("ap", "companies", f"company\n{WORD} Ltd"),
    ("ap", "vendors", f"vendor,iban\n{WORD},"),
    ("ap", "orders", f"order,line,vendor,description,quantity,unit_price\nPO-1,2,Acme,{WORD},1,1"),
    ("ap", "invoices", f"invoice,vendor,date,description,quantity,unit_price\n7,Acme,2026-06-15,{WORD},1,140"),
    ("ap", "policies", f"exception,effect,effective_on,text\nextra_charge,forbid,2026-01-01,{WORD} says no"),
    ("pitch", "investments", f"company,description,founders,outcome\n{WORD},Scheduling for pottery studios,1,active"),
    *((desk, "rules", f"Always ask {WORD} first.") for desk in USES),
]


@pytest.mark.parametrize(("desk", "kind", "text"), IMPORTED, ids=[f"{desk} {kind}" for desk, kind, _ in IMPORTED])
def test_an_imported_record_leaves_the_import_log_and_the_answers_that_used_it(home, desk, kind, text):
    me, name = api.connect("team", "Dana"), f"{WORD}.{'txt' if kind == 'rules' else 'csv'}"
    api.import_file(me, kind, api.Upload(name, text.encode()), api.ReadOptions(desk=desk))
    [record] = api.records(me, kind)
    USES[desk](me)
    assert erased(me, home, kind, record.key) == []


@given(AROUND, AROUND, st.sampled_from([WORD, WORD.lower(), "李明"]))
def test_a_name_is_taken_out_wherever_it_stands(before, after, name):
    telltales = Telltales.of(["key"], [{"people": [name]}], Vocabulary(" the "))
    text = f"{before} {name.upper()} {after}"
    assert telltales.found_in(text) and not telltales.found_in(telltales.out_of({"note": [text]}))
