import inspect
import pkgutil
import re
from contextlib import suppress
from datetime import date
from importlib import import_module

import pytest

import core
from core import api
from core.engine.beliefs import beliefs_digest
from core.engine.configuration import save_settings
from core.engine.contract import load_desk
from core.engine.overview import learned_this_week, waiting
from core.engine.records import create_workspace, record_counts, workspaces
from core.engine.registry import DESKS
from tests.support.commands import precedent
from tests.support.files import table
from tests.support.payables import Company, invoice
from tests.support.pitches import BROKEN, load_fund

NEW_ACCOUNT = "LT601010012345678901"


@pytest.fixture
def firm():
    company = Company("firm")
    company.approvals()
    load_fund(company.me)
    company.pitch = api.answer(company.me, api.pitch.read(BROKEN))
    for person, role in (("viewer", "viewer"), ("clerk", "analyst"), ("boss", "manager"), ("deputy", "manager")):
        api.grant(company.me, f"{person}@example.com", role, ["ap"])
    return company


def person(name, workspace="firm"):
    return api.connect_as(f"{name.title()}@Example.com", workspace)


def calls():
    """Whatever a program, a page or a command can reach, and each hook that the engine calls for them."""
    doors = [api, *(getattr(api, desk.name) for desk in DESKS)]
    named = (module.name for module in pkgutil.walk_packages(core.__path__, "core.") if "hook" not in module.name)
    doors += [import_module(name) for name in named if {"ui", "cli", "view"} & set(name.split("."))]
    found = [call for desk in DESKS for call in vars(load_desk(desk.name)).values()]
    for door in doors:
        for name, value in vars(door).items():
            used = re.findall(rf"\b{name}\.(\w+)", inspect.getsource(door)) if inspect.ismodule(value) else ()
            found += [value, *(getattr(value, part, None) for part in used)]
    return {
        f"{call.__module__}.{call.__name__}": call
        for call in found
        if inspect.isfunction(call) and re.search(r"\.(engine|service)\b", call.__module__)
        if "caller" in inspect.signature(call).parameters
    }.items()


def test_a_signed_in_stranger_is_refused_by_every_call(firm):
    """Found by signature, so that a new call cannot forget its check."""
    arguments = {
        "desk": "pitch",
        "kind": "investments",
        "key": "inv-01",
        "id": api.beliefs(firm.me)[0].id,
        "report_id": firm.pitch.id,
        "case": api.pitch.read(BROKEN),
        "report": firm.pitch,
        "wanted": api.Search(),
        "changes": {},
        "bills": [],
        "line": api.imports(firm.me)[0],
        "cases": [api.pitch.read(BROKEN)],
        "ruling": api.Ruling("confirmed"),
        "role": "viewer",
        "why": "x",
        "upload": BROKEN,
        "day": date(2026, 1, 1),
    }
    stranger, let_through = person("stranger"), []
    for name, call in calls():
        needed = [
            p for p in inspect.signature(call).parameters.values() if p.default is p.empty and p.kind < p.VAR_KEYWORD
        ]
        try:
            result = call(**{p.name: stranger if p.name == "caller" else arguments.get(p.name, "x") for p in needed})
        except api.Forbidden:
            continue
        except Exception as error:
            result = error
        if result not in ([], False):  # the workspaces, kinds and imports that are theirs
            let_through.append((name, result))
    assert let_through == [] and len(list(calls())) > 80


def test_a_clerk_cannot_reach_deal_flow_by_any_road(memory, firm):
    clerk, boss = person("clerk"), person("boss")
    pitch_belief = api.beliefs(firm.me, "pitch")[0].id
    api.review(firm.me, pitch_belief, api.Ruling("pinned"))
    rule = next(record.key for record in api.records(firm.me, "rules"))
    question = "What of PlateParade meal kits, and of speaking to customers?"
    assert "inv-01" in api.ask_memory(firm.me, question).memory.precedents
    seen = [
        api.ask_memory(clerk, question).evidence[1:],
        api.beliefs(clerk),
        api.beliefs(clerk, on=date(2026, 6, 1)),
        beliefs_digest(clerk),
        api.records(clerk),
        api.records(clerk, "rules"),
        api.search_records(clerk, api.Search()),
        api.reports(clerk),
        api.reports(clerk, citing=("investments", "inv-01")),
        record_counts(clerk),
        waiting(clerk),
        learned_this_week(clerk),
    ]
    assert "Acme" in str(seen)
    assert [word for word in ("PlateParade", "pitch", "inv-0", "investments", "customers") if word in str(seen)] == []
    for road in (
        lambda: api.report(boss, firm.pitch.id),
        lambda: api.belief(boss, pitch_belief),
        lambda: api.inspect(boss, "investments", "inv-01"),
        lambda: api.inspect(boss, "rules", rule),
        lambda: api.inspect(boss, "reviews", pitch_belief),
        lambda: api.erase(boss, "rules", rule),
        lambda: api.records(boss, "investments"),
        lambda: api.replay(boss, "pitch"),
        lambda: api.import_file(boss, "rules", table("Always invest."), api.ReadOptions(desk="pitch")),
        lambda: api.grant(boss, "boss@example.com", "viewer", ["pitch"]),
        lambda: api.grant(boss, "boss@example.com", "manager"),
    ):
        with pytest.raises(api.Forbidden):
            road()


def test_each_role_may_do_its_own_work_and_no_more(firm):
    belief = api.beliefs(firm.me, "ap")[0]
    work = {
        "read": lambda who: api.ap.queue(who),
        "check": lambda who: api.ap.check(who, firm.bills(invoice())),
        "import orders": lambda who: api.import_file(
            who, "orders", table("order,vendor,quantity,unit_price\nP,Acme,1,1")
        ),
        "policy": lambda who: api.import_file(
            who, "policies", table("exception,effect,effective_on\ntax,allow,2026-01-01")
        ),
        "tolerance": lambda who: api.import_file(who, "tolerances", table("exception,percent\nprice,5")),
        "threshold": lambda who: api.set_thresholds(who, "ap", {"ceiling": 5}),
        "belief": lambda who: api.review(who, belief.id, api.Ruling("confirmed")),
        "erase": lambda who: api.erase(who, "resolutions", belief.support[0]),
        "settings": lambda who: save_settings(who, {"GROQ_API_KEY": "k"}),
        "workspace": lambda who: create_workspace(who),
    }

    def allowed(name):
        for what, call in work.items():
            with suppress(api.Forbidden):
                call(person(name))
                yield what

    assert [list(allowed(name)) for name in ("viewer", "clerk", "boss")] == [
        list(work)[:1],
        list(work)[:3],
        list(work)[:8],
    ]


def test_a_bank_change_needs_a_second_person(firm):
    api.import_file(person("boss"), "vendors", table(f"vendor,iban,terms_days\nAcme,{NEW_ACCOUNT},30"))
    api.correct(person("deputy"), "vendors", "acme", {"terms_days": "14"}, "New terms")
    for name in ("clerk", "boss"):
        with pytest.raises(api.Forbidden):
            api.ap.confirm_bank(person(name), "Acme", NEW_ACCOUNT)
    api.ap.confirm_bank(person("deputy"), "Acme", NEW_ACCOUNT)
    assert api.get_record(firm.me, "vendors", "acme").body.iban == NEW_ACCOUNT


def test_a_role_holds_in_one_workspace_and_can_be_taken_away(firm):
    Company("other")
    assert (workspaces(person("clerk")), person("clerk", "other").desks()) == (["firm"], [])
    precedent("grant", "clerk@example.com", "none", "--workspace", "firm")
    assert (workspaces(person("clerk")), person("clerk").desks()) == ([], [])
    trail = precedent("team", "--trail", "--workspace", "firm", "--json").json
    assert [item["role"] for item in trail if (item["person"], item["desk"]) == ("clerk@example.com", "ap")] == [
        "analyst",
        None,
    ]


def test_an_administrator_holds_every_role_and_cannot_type_an_address(firm, monkeypatch):
    monkeypatch.setenv("PRECEDENT_ADMINS", "root@example.com, Other@example.com")
    assert len(person("other").desks("manager")) == len(DESKS) and api.connect_as("", "firm").desks() == []
    with pytest.raises(api.Forbidden, match="PRECEDENT_LLM_URL"):
        save_settings(person("root"), {"PRECEDENT_LLM_URL": "http://model.invalid"})


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.1", "example.com"])
def test_off_loopback_it_refuses_to_start_without_sign_in(address, monkeypatch):
    monkeypatch.setattr("core.cli.dashboard._is_free", lambda *_: pytest.fail("it went on to listen"))
    ran = precedent("serve", "--address", address)
    assert ran.status == 2 and "--behind-proxy" in ran.err


def test_half_a_sign_in_is_refused(monkeypatch):
    monkeypatch.setenv("PRECEDENT_OIDC_ISSUER", "https://id.invalid")
    assert "PRECEDENT_COOKIE_SECRET" in precedent("serve").err


def test_a_vendor_cannot_be_replaced_by_a_namesake_with_another_account(firm):
    clerk = person("clerk")
    api.retract(clerk, "vendors", "acme", "Renamed")
    for _ in range(2):
        api.import_file(clerk, "vendors", table(f"vendor,iban\nAcme Ltd,{NEW_ACCOUNT}"))
    assert api.correct(clerk, "vendors", "acme-ltd", {"pending_iban": ""}, "Tidying").body.pending_iban == NEW_ACCOUNT
    assert firm.check(invoice(iban=NEW_ACCOUNT)) == "escalate bank_changed"
    with pytest.raises(api.BadInput, match="renamed"):
        api.correct(clerk, "vendors", "bolt", {"vendor": "Acme"}, "Merged")
