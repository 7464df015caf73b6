import itertools
from datetime import date, datetime, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from core import api
from core.engine.demo import prepared_case
from core.engine.registry import DESKS
from core.evidence import clock
from tests.support.commands import precedent
from tests.support.payables import Company, invoice
from tests.support.pitches import BROKEN, codes, load_fund

TODAY = date(2026, 7, 1)
WORKSPACES = itertools.count()


@pytest.fixture(autouse=True)
def today():
    with clock.as_of(TODAY):
        yield


@pytest.fixture
def company():
    company = Company()
    company.approvals()
    return company


def only(company, **options):
    [held] = api.beliefs(company.me, **options)
    return held


def review(company, *verdict, **terms):
    return api.review(company.me, only(company).id, api.Ruling(*verdict, **terms))


def test_a_belief_counts_its_records_and_says_that_it_acts_alone(company):
    held = only(company)
    assert held.text == "Extra charge from Acme is approved up to 40: 3 of 3."
    assert (held.status, len(held.support), held.against, held.needs) == ("established", 3, [], ["acts alone", "new"])
    assert held.first_seen == held.last_seen == date(2026, 5, 1)


@pytest.mark.parametrize("setting", ["ceiling", "cap_per_invoice", "cap_per_vendor_month", "shadow"])
def test_a_belief_does_not_act_alone_where_a_setting_lets_nothing_clear(company, setting):
    api.set_thresholds(company.me, "ap", {setting: True if setting == "shadow" else 0})
    assert company.check(invoice(freight=1), save=False).startswith("recommend_approve")
    assert not only(company).acts_alone
    assert ("Shadow mode" if setting == "shadow" else "is zero") in only(company).effect


DECISIONS = st.tuples(
    st.integers(1, 60),
    st.sampled_from(["approved"] * 6 + ["rejected"]),
    st.sampled_from([10, 20, 30, 500, 540, 560, 700]),
    st.sampled_from(["Freight"] * 3 + ["Packing"]),
)
POLICIES = st.none() | st.tuples(st.sampled_from(["allow", "forbid"]), st.integers(1, 60), st.integers(0, 700))


@given(st.lists(DECISIONS, min_size=1, max_size=8), POLICIES, st.sampled_from([0, 60, 300]))
@settings(max_examples=25)
@example([(40, "approved", 560, "Freight")] * 3, None, 60)
@example([*[(40, "approved", 20, "Freight")] * 3, (9, "approved", 10, "Packing")], None, 0)
@example([(40, "approved", 20, "Freight")] * 3, ("forbid", 20, 100), 0)
@example([(40, "approved", 20, "Freight")] * 3, ("allow", 10, 100), 0)
@pytest.mark.filterwarnings("ignore::hypothesis.errors.HypothesisWarning")
def test_the_page_cannot_disagree_with_the_ap_desk(decisions, policy, backdated):
    company = Company(f"books {next(WORKSPACES)}")
    rows = [
        f"{n},Acme,extra_charge,{size},{word},{TODAY - timedelta(age)},{charge}"
        for n, (size, word, age, charge) in enumerate(decisions, 1)
    ]
    company.load("resolutions", *rows)
    if policy:  # which goes by the invoice's date, as the page says
        company.load("policies", f"Acme,extra_charge,{policy[0]},{policy[1]},{TODAY - timedelta(policy[2])},")
    day = TODAY - timedelta(0 if policy else backdated)

    def clears(charge, size):
        bill = invoice(freight=size, date=day).replace("Freight", charge)
        return company.check(bill, save=False).startswith("auto_approve")

    for held in api.beliefs(company.me):
        assert held.acts_alone == (clears("Freight", 1) or clears("Packing", 1))
        assert held.acts_alone == ("no reviewer" in held.effect)
        if held.status == "established":
            limit = int(held.text.partition("up to ")[2].partition(":")[0])
            assert any(clears(one, limit) and not clears(one, limit + 1) for one in ("Freight", "Packing"))


@pytest.mark.parametrize("desk", [desk.name for desk in DESKS if desk.name != "ap"])
def test_a_desk_relies_only_on_what_the_page_says_that_it_follows(desk):
    with clock.as_of(real_today := datetime.now().astimezone().date()):
        me = api.connect("demo")
        api.load_demo(me, [desk])
        case = api.pitch.read(BROKEN) if desk == "pitch" else prepared_case(me, desk)
        at_first = sorted(api.answer(me, case, save=False).beliefs)
    assert at_first

    @given(st.sets(st.sampled_from(at_first)), st.sampled_from([0, 900]))
    @settings(max_examples=3)
    @example(set(), 900)
    def agree(retired, days_later):
        with clock.as_of(real_today + timedelta(days_later)):
            for id in retired:
                api.review(me, id, api.Ruling("retired", "To see the desk obey"))
            page = {held.id: held for held in api.beliefs(me, desk)}
            relied_on = set(api.answer(me, case, save=False).beliefs)
            for id in retired:
                api.review(me, id, api.Ruling("restored"))
        assert relied_on <= {id for id, held in page.items() if held.followed} - retired
        assert all("goes by it" in page[id].effect for id in relied_on if page[id].status == "stale")
        assert retired or relied_on

    agree()


def test_a_belief_is_contested_by_a_rejection_superseded_by_a_policy_and_goes_stale(company):
    with clock.as_of(TODAY + timedelta(days=600)):
        assert only(company).status == "stale"
    company.approvals(count=1, day="2026-06-01", decision="rejected")
    assert (only(company).status, len(only(company).against)) == ("contested", 1)
    company.load("policies", "Acme,extra_charge,forbid,,2026-06-10,")
    assert only(company).status == "superseded"


def test_a_retired_belief_sends_the_next_invoice_to_a_person_until_it_is_restored(company):
    assert company.check(invoice("A", freight="40")) == "auto_approve extra_charge"
    assert review(company, "retired", "Freight is in the new contract").status == "retired"
    [report] = company.reports(invoice("B", freight="40"))
    assert (report.verdict, report.beliefs) == ("escalate", [])
    assert "Freight is in the new contract" in " ".join(item.quote for item in report.evidence)
    company.approvals(day="2026-06-20")
    assert only(company).status == "retired"

    foreseen = api.preview_review(company.me, only(company).id, api.Ruling("restored"))
    assert "Open invoices that would clear at once: 1." in foreseen.lines
    assert company.waiting() == ["B"]
    assert review(company, "restored").status == "established"
    assert company.waiting() == []
    opened = api.belief(company.me, only(company).id)
    assert {line.title for line in opened.decisions} == {"Acme A", "Acme B"}
    assert [moment.text for moment in opened.timeline[:2]] == [
        "Dana restored it.",
        "Dana retired it. Freight is in the new contract",
    ]


def test_a_manager_first_sees_what_would_change_and_nothing_is_written(company):
    company.check(invoice("A", freight="40"))
    company.load("vendors", "Acme,DE02120300000000202051,30,yes")
    company.check(invoice("B", freight="30"), invoice("C", freight="20"))
    foreseen = api.preview_review(company.me, only(company).id, api.Ruling("retired", "No longer"))
    assert "Open invoices that would need a reviewer's own judgement: 2." in foreseen.lines
    assert {(item.title, item.after) for item in foreseen.changed} >= {("Acme A", "Escalate")}
    assert api.records(company.me, "reviews") == []


def test_a_confirmed_belief_needs_a_manager_again_only_when_it_changes():
    company = Company()
    company.approvals(count=1)
    assert review(company, "confirmed").needs == []
    company.approvals(count=1)
    assert only(company).needs == ["changed"]


def test_a_pinned_belief_is_a_policy_with_a_limit_that_ends_at_its_expiry():
    company = Company()
    company.approvals(count=1)
    for terms, cause in (
        ({"limit": "25"}, "expiry"),
        ({"until": TODAY}, "limit"),
        ({"limit": "x", "until": TODAY}, "limit"),
        ({"limit": "¥25", "until": TODAY}, "names a currency"),
        ({"limit": "2.125", "until": TODAY}, "Write 2125 or 2.1250"),
    ):
        with pytest.raises(api.BadInput, match=cause):
            review(company, "pinned", **terms)
    review(company, "pinned", limit="25", until=TODAY + timedelta(30))

    def verdict(size, day):
        with clock.as_of(day):
            return company.check(invoice(freight=size, date=day), save=False).split()[0]

    assert [verdict(25, TODAY), verdict(26, TODAY), verdict(25, TODAY + timedelta(31))] == [
        "auto_approve",
        "recommend_approve",
        "recommend_approve",
    ]
    review(company, "retired", "Changed my mind")
    assert (verdict(25, TODAY), api.records(company.me, "policies")) == ("escalate", [])


def test_a_correction_replaces_the_belief_by_the_managers_own_limit(company):
    held = review(company, "corrected", "Only small freight", limit="10", until=TODAY)
    verdicts = company.check(invoice(freight=10, date=TODAY), invoice(freight=11, date=TODAY))
    assert (held.status, verdicts) == ("superseded", ["auto_approve extra_charge", "escalate extra_charge"])


@pytest.mark.parametrize(
    ("verdict", "cause"),
    [(("retired",), "why"), (("corrected",), "instead"), (("restored",), "in force"), (("liked",), "Action must be")],
)
def test_a_review_that_makes_no_sense_is_refused(company, verdict, cause):
    with pytest.raises(api.BadInput, match=cause):
        review(company, *verdict)


def test_what_was_believed_on_a_past_day_knows_nothing_later(company):
    company.approvals(count=1, day="2026-06-01", decision="rejected")
    review(company, "retired", "Ended")
    days = [date(2026, 4, 30), date(2026, 5, 15), date(2026, 6, 15), TODAY]
    assert [[held.status for held in api.beliefs(company.me, on=day)] for day in days] == [
        [],
        ["established"],
        ["contested"],
        ["retired"],
    ]


def test_a_past_day_goes_by_the_thresholds_that_held_on_it(company):
    with clock.backdated(date(2026, 5, 20)):
        api.set_thresholds(company.me, "ap", {"approvals_needed": 5})
    held = [api.beliefs(company.me, on=date(2026, 5, day))[0].status for day in (19, 20)]
    assert held == ["established", "emerging"]


def test_a_retracted_record_leaves_its_belief_at_once(company):
    api.retract(company.me, "resolutions", only(company).support[0], "Entered twice")
    assert (only(company).status, len(only(company).support)) == ("emerging", 2)


def test_a_pitch_leaves_out_a_retired_belief_and_shows_a_pinned_one():
    me = api.connect("fund")
    load_fund(me)
    first = api.answer(me, api.pitch.read(BROKEN))
    for id in first.beliefs:
        api.review(me, id, api.Ruling("pinned"))
    pinned = api.answer(me, api.pitch.read(BROKEN))
    assert codes(pinned).count("standing_rule") == codes(first).count("standing_rule") + len(first.beliefs)
    for id in first.beliefs:
        api.review(me, id, api.Ruling("retired", "Chance"))
    retired = api.answer(me, api.pitch.read(BROKEN))
    assert "same_red_flag" in codes(first) and "same_red_flag" not in codes(retired)
    assert codes(retired).count("standing_rule") == codes(first).count("standing_rule")


def test_the_commands_list_review_and_export(company, tmp_path):
    ours = ["--workspace", "books", "--json"]
    [listed] = precedent("beliefs", *ours).json
    assert listed.keys() >= {"id", "desk", "text", "status", "support", "against"}
    assert precedent("belief", "retire", listed["id"], "--why", "x", "--dry-run", *ours).json["status"] == "established"
    assert precedent("belief", "retire", listed["id"], "--why", "![a](b)", *ours).json["status"] == "retired"
    assert precedent("beliefs", "--to-review", "--out", tmp_path / "digest.md", *ours).json == []
    digest = (tmp_path / "digest.md").read_text("utf-8")
    assert "**Retired.** Extra charge from Acme" in digest and "![a]" not in digest
    assert "retired it" in precedent("belief", "show", listed["id"], "--workspace", "books").out
    assert precedent("belief", "show", "ap-nothing", *ours).status == 2


def test_a_pin_acts_alone_on_an_older_invoice_too_and_says_so_until_it_is_taken_back():
    company = Company()
    company.approvals(count=1)
    held = review(company, "pinned", limit="25", until=TODAY)
    assert held.needs == ["acts alone"] and "up to 25" in held.effect
    assert company.check(invoice(freight=25, date="2026-06-15"), save=False) == "auto_approve extra_charge"
    assert not review(company, "restored").acts_alone


def test_restoring_a_belief_leaves_a_rule_that_was_there_before(company):
    api.import_file(company.me, "rules", api.Upload("rules.txt", b"No freight."), api.ReadOptions(desk="ap"))
    review(company, "corrected", "No freight.")
    review(company, "restored")
    assert [rule.body.text for rule in api.records(company.me, "rules")] == ["No freight."]
