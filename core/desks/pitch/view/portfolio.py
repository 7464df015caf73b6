"""The Portfolio tab: every company once, in a chart and a table, and the forms that change one."""

from collections import defaultdict
from decimal import Decimal
from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from core.desks.pitch.records import OUTCOME_WORDS, Company, Investment, Position
from core.desks.pitch.records.flags import FLAGS
from core.desks.pitch.rules.transactions import About, Kind, Transaction
from core.desks.pitch.service import deals
from core.desks.pitch.service import portfolio as service
from core.desks.pitch.view.deals import EARLIEST, outcome_fields
from core.engine import records
from core.evidence.clock import today
from core.evidence.figures import plain, show_money
from core.evidence.records import Record
from core.evidence.wording import capital, counted, joined
from core.ui import charts, desk, layout, shell
from core.ui.text import errors_shown, faint, notice, table, tiles

_CHARTED = 25  # companies in one currency; more make a chart of several screens
_ASKED = 2  # suggested flags at a time, so that the portfolio stays in sight
_MONEY = {"Invested": charts.GREY, "Returned": charts.GREEN, "Fair value": charts.BLUE}
_KINDS: dict[Kind, str] = {"cheque": "A follow-on cheque", "partial_exit": "A partial exit"}


def portfolio() -> None:
    companies = {company.key: company for company in service.companies(shell.caller())}
    may_edit = desk.may_ask("pitch")
    with st.container():  # always there, so that what follows keeps its place and its state
        if may_edit:
            _suggested_flags([record for company in companies.values() for record in company.records])
    if companies:
        _table(list(companies.values()))
        prompt = "Update a deal" if may_edit else "See a deal"
        names = {company.key: company.name for company in sorted(companies.values(), key=lambda one: one.label)}
        if key := st.selectbox(prompt, names, None, names.__getitem__, key="company", placeholder="Choose a company"):
            _company(companies[key], may_edit)
    else:
        faint("No company is on record yet.")
    if may_edit:
        _add_company()
        _retracted()
    by_currency: dict[str | None, list[tuple[Company, Position]]] = defaultdict(list)
    for company in companies.values():
        for position in company.positions:
            by_currency[position.currency].append((company, position))
    for currency, positions in sorted(by_currency.items(), key=lambda item: -len(item[1])):
        _chart(currency, positions)


def _suggested_flags(deals_on_record: list[Record[Investment]]) -> None:
    """Home counts these, and leads here."""
    waiting = [(record, flag) for record in deals_on_record for flag in sorted(record.body.suggested_flags)]
    if not waiting:
        return
    faint(f"Red flags that a lesson suggests: {len(waiting):,}. Each counts only once you confirm it.")
    for record, flag in waiting[:_ASKED]:
        deal, title = record.body, FLAGS[flag].title
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap=None):
                st.text(f"Did {deal.company} have this flag: {title}?")
                faint(f"Its lesson: {deal.lesson}")
            for label, had in (("It did", True), ("It did not", False)):
                answer = partial(deals.confirm_flag, shell.caller(), record.key, flag, confirmed=had)
                said = f"{deal.company} {'had' if had else 'did not have'} the flag: {title}."
                st.button(label, key=f"{label}:{record.key}:{flag}", on_click=shell.attempt, args=(answer, said))


def _amounts(position: Position) -> dict[str, Decimal | None]:
    return dict(zip(_MONEY, (position.invested, position.returned, position.fair_value), strict=True))


def _table(companies: list[Company]) -> None:
    """A company with money in two currencies has a row for each."""
    passed = sum(company.state == "passed" for company in companies)
    cheques = counted(sum(len(company.cheques) for company in companies), "cheque")
    held = f"{counted(len(companies) - passed, 'company')}, with {cheques}."
    faint(joined(held, f"The fund passed on {passed:,} more." if passed else ""))
    rows = [
        {
            "Company": company.name,
            "Outcome": "" if company.state == "unknown" else capital(OUTCOME_WORDS[company.state]),
            "Since": company.first.body.invested_on,
            "Cheques": len(company.cheques),
            **{name: None if amount is None else float(amount) for name, amount in _amounts(position).items()},
            "Currency": position.currency,
            "What it does": company.description,
            "Red flags": list(dict.fromkeys(flag for record in company.records for flag in record.body.red_flags)),
            "Lesson": company.lesson,
        }
        for company in companies
        for position in company.positions or [Position(None, None, None, None)]
    ]
    money = dict.fromkeys(_MONEY, st.column_config.NumberColumn(format="localized"))
    st.dataframe(rows, column_config=money, hide_index=True, placeholder="")


def _chart(currency: str | None, positions: list[tuple[Company, Position]]) -> None:
    layout.section(f"In {currency}" if currency else "In no stated currency")
    stated = {name: [a for _, one in positions if (a := _amounts(one)[name]) is not None] for name in _MONEY}
    tiles((name, show_money(sum(amounts, Decimal(0)), currency)) for name, amounts in stated.items() if amounts)
    if stated["Fair value"] and (lacking := sum(c.state == "active" and p.fair_value is None for c, p in positions)):
        faint(f"The fair value leaves out {counted(lacking, 'company')} that no one has valued.")
    largest = sorted(positions, key=lambda item: -(item[1].invested or 0))[:_CHARTED]
    if len(largest) < len(positions):
        faint(f"The chart shows the {_CHARTED} largest of {len(positions):,} companies. The totals count them all.")
    frame = pd.DataFrame(
        {
            "Company": company.name,
            "Money": name,
            "Side": "In" if name == "Invested" else "Out",
            "Amount": float(amount or 0),
        }
        for company, position in largest
        for name, amount in _amounts(position).items()
    )
    bars = (
        alt.Chart(frame)
        .mark_bar()
        .encode(
            x=alt.X("Amount:Q", title=f"Amount, {currency}" if currency else "Amount").axis(tickCount=5),
            y=alt.Y("Company:N", sort=None, title="Company"),
            yOffset="Side:N",
            color=alt.Color("Money:N", title=None).scale(domain=list(_MONEY), range=list(_MONEY.values())),
            tooltip=["Company:N", "Money:N", alt.Tooltip("Amount:Q", format=",.0f")],
        )
    )
    charts.draw(bars, height=150 + 30 * len(largest))


def _company(company: Company, may_edit: bool) -> None:
    me, described = shell.caller(), f"{company.name}: {company.description.rstrip('.')}."
    with st.container(border=True):
        notice("info", joined(described, company.deal(), f"Lesson: {company.lesson}" if company.lesson else ""))
        table(["Transaction", "Round", *_MONEY], (_row(company, record) for record in company.records))
        if not may_edit:
            return
        _add_transaction(company)
        _edit_transaction(company)
        with layout.folded_form("Record its outcome", f"outcome:{company.key}", ":material/flag:"):
            if happened := outcome_fields(_as_one(company)):
                deals.update_company(me, company.name, happened)
                shell.done(f"{company.name}: {deals.company(me, company.name).deal()}")
        with layout.folded_form("Edit the company", f"about:{company.key}", ":material/edit:"):
            about = _about_fields(company)
            if st.form_submit_button("Save the company", type="primary"):
                edited = service.edit_company(me, company.name, about)
                same = [one.ref for one in edited.records] == [one.ref for one in company.records]
                shell.done("Nothing was changed." if same else f"{edited.name} is saved.")
        with st.form(f"retract:{company.key}", border=False), errors_shown(), layout.row("bottom"):
            why = st.text_input("If this record is wrong, say why")
            if st.form_submit_button("Retract"):
                service.retract_company(me, company.name, why)
                shell.done(f"{company.name} no longer counts. It can be restored.")


def _as_one(company: Company) -> Investment:
    """What its outcome's form opens with. Of several transactions, no one day or amount is the company's."""
    if len(company.records) == 1:
        return company.first.body
    whole = {"outcome": None if company.state == "unknown" else company.state, "lesson": company.lesson}
    return company.first.body.model_copy(
        update=whole | dict.fromkeys(("amount", "returned", "invested_on", "outcome_on"))
    )


def _title(company: Company, record: Record[Investment]) -> str:
    deal = record.body
    cheque = "First cheque" if record == company.first else "Follow-on"
    kind = cheque if deal.is_cheque else "Partial exit" if deal.is_partial_exit else "Passed"
    return f"{kind}, {deal.happened_at() or 'undated'}"


def _row(company: Company, record: Record[Investment]) -> list[str]:
    deal = record.body
    amounts = (deal.amount, deal.returned, deal.fair_value)
    shown = ["" if amount is None else show_money(amount, deal.currency) for amount in amounts]
    return [_title(company, record), ", ".join(filter(None, (deal.stage, deal.security))), *shown]


def _about_fields(company: Company | None) -> About:
    """Only what was changed is given, so that a company's records keep what else they say."""
    was = (company.name, company.sector or "", company.description) if company else ("", "", "")
    left, right = st.columns([2, 1])
    typed = (
        left.text_input("Name", was[0]),
        right.text_input("Sector", was[1]),
        st.text_input("What it sells, and to whom", was[2]),
    )
    name, sector, description = (now if now != before else None for now, before in zip(typed, was, strict=True))
    return About(company=name, sector=sector, description=description)


def _new_fields() -> Transaction:
    day, amount, value, stage = st.columns(4)
    return Transaction(
        on=day.date_input("On", None, EARLIEST, "today", help="Blank means today."),
        amount=amount.text_input("Amount", placeholder="250K, or €250K") or None,
        fair_value=value.text_input("Fair value", placeholder="Of a cheque, if known") or None,
        stage=stage.text_input("Round", placeholder="Seed"),
    )


def _add_company() -> None:
    count = sum(records.record_counts(shell.caller()).values())  # in the form's key, which empties it once it is saved
    with layout.folded_form("Add a company", f"add:{count}", ":material/add:"):
        about, cheque = _about_fields(None), _new_fields()
        if st.form_submit_button("Add the company", type="primary"):
            added = service.add_company(shell.caller(), about, cheque).body
            shell.done(f"{added.company} is added. {added.deal()}")


def _add_transaction(company: Company) -> None:
    key = f"transaction:{company.key}:{len(company.records)}"
    with layout.folded_form("Add a follow-on or a partial exit", key, ":material/add:"):
        kind = st.radio("Kind", _KINDS, format_func=_KINDS.__getitem__, horizontal=True, label_visibility="collapsed")
        entered = _new_fields()
        if st.form_submit_button("Add the transaction", type="primary"):
            shell.done(
                f"{company.name}: {service.add_transaction(shell.caller(), company.name, kind, entered).body.deal()}"
            )


def _edit_transaction(company: Company) -> None:
    me, by_key = shell.caller(), {record.key: record for record in company.records}
    with st.expander("Edit a transaction, or its fair value", icon=":material/edit:"):
        key = st.selectbox("Transaction", by_key, format_func=lambda key: f"{_title(company, by_key[key])} ({key})")
        deal = by_key[key].body
        with st.form(f"edit:{key}:{by_key[key].revision}", border=False), errors_shown():
            stored = {"returned": deal.returned}
            if not deal.is_partial_exit:
                stored = {"amount": deal.amount, **stored, "fair_value": deal.fair_value}
            labels = dict(zip(("amount", "returned", "fair_value"), _MONEY, strict=True))
            labels |= {"currency": "Currency", "stage": "Round"}
            was = {name: "" if amount is None else plain(amount) for name, amount in stored.items()}
            was |= {"currency": deal.currency or "", "stage": deal.stage or ""}
            first, *cells = st.columns(len(was) + 1)
            day = deal.outcome_on if deal.is_partial_exit else deal.invested_on
            on = first.date_input("On", day, min(day or EARLIEST, EARLIEST), max(day or EARLIEST, today()))
            typed = {
                name: cell.text_input(labels[name], was[name]).strip() for cell, name in zip(cells, was, strict=True)
            }
            if typed["currency"] == was["currency"]:  # with a new currency, every amount is given in it
                typed = {name: text for name, text in typed.items() if text != was[name]}
            with layout.row():
                save = st.form_submit_button("Save the transaction", type="primary")
                retract = len(by_key) > 1 and st.form_submit_button("Retract the transaction")
            if save:
                service.edit_transaction(me, key, Transaction(on=on if on != day else None, **typed))
                shell.done(f"{company.name}: {deals.company(me, company.name).deal()}")
            if retract:
                records.retract(me, Investment.kind, key, "entered by mistake")
                shell.done("The transaction no longer counts. It can be restored.")


def _retracted() -> None:
    me = shell.caller()
    if gone := {record.key: record.body.company for record in records.records(me, Investment.kind, retracted=True)}:
        with layout.folded_form("Retracted deals", "retracted", ":material/undo:"):
            key = st.selectbox("Deal", gone, format_func=lambda key: f"{gone[key]} ({key})")
            if st.form_submit_button("Restore"):
                records.unretract(me, Investment.kind, key)
                shell.done(f"{gone[key]} counts again.")
