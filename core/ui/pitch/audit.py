"""What the Pitch page adds to a report: its figures, a chart, corrections and flags to confirm."""

from pathlib import Path

import streamlit as st

from core import api
from core.desks.pitch import comparables, first_read, precedent, verdict
from core.ui import desk, shell
from core.ui.report import show_report
from core.ui.text import errors_shown, faint, table, tiles

_TILES = ("raise", "pre_money", "post_money", "valuation", "mrr", "arr", "revenue", "cash", "burn", "growth")


def example_buttons() -> None:
    """An example is saved only in the demo, so that an invented company stays out of a real history."""
    me = shell.caller()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Or try an invented pitch, written for the demo fund:", width="content")
        for path in api.examples("pitch"):
            if st.button(_title(path), type="tertiary", icon=":material/play_arrow:"):
                desk.ask(api.pitch.read(api.Upload.of(path)), save=me.workspace == api.DEMO_WORKSPACE)


def show_audit(case: api.pitch.Pitch, report: api.Report) -> None:
    if report.memory.state == "unavailable" and st.button("Ask memory again", icon=":material/refresh:"):
        _recompute(api.pitch.corrected(case, corrects=report.id), report)
    shown = {reading["name"]: reading for reading in report.details["readings"]}
    show_report(
        report,
        after={
            verdict.SECTION: lambda: tiles([(shown[n]["title"], shown[n]["shown"]) for n in _TILES if n in shown][:6]),
            comparables.SECTION: lambda: _beside_the_comparables(report),
            precedent.SAME_FLAG: lambda: _suggested_flags(case, report),
            first_read.FIGURES: lambda: _corrections(case, report),
        },
    )


def _title(path: Path) -> str:
    return path.stem.partition("-")[2].replace("-", " ").capitalize()


def _recompute(case: api.pitch.Pitch, report: api.Report) -> None:
    desk.ask(case, save=report.saved, memory=report.memory.state != "off")
    st.rerun()


def _beside_the_comparables(report: api.Report) -> None:
    _chart(report)
    if (
        report.memory.state == "on"
        and report.details["portfolio"]
        and st.button("Show the nearest deals that did not match", type="tertiary", icon=":material/search:")
    ):
        with errors_shown():
            deals = [record.body for record in api.pitch.nearest(shell.caller(), report)]
            table(["Not a match", "What it does"], [(deal.company, deal.description[:200]) for deal in deals])


def _chart(report: api.Report) -> None:
    for total in report.details.get("totals", []):
        deals = [
            c
            for c in report.details["comparables"]
            if c["result"] and not c["same_company"] and c["currency"] == total["currency"]
        ]
        rows = [
            {"Company": deal["company"], "Money": name, "Amount": float(deal[field] or 0)}
            for deal in deals[: comparables.SHOWN]
            for name, field in (("Invested", "amount"), ("Returned", "returned"))
        ]
        encoding = {
            "y": {"field": "Company", "type": "nominal", "sort": None, "title": None},
            "yOffset": {"field": "Money"},
            "x": {"field": "Amount", "type": "quantitative", "title": total["currency"], "axis": {"tickCount": 5}},
            "color": {"field": "Money", "title": None, "scale": {"range": ["#8a94a3", "#3f86d6"]}},
            "tooltip": [{"field": "Company"}, {"field": "Money"}, {"field": "Amount", "format": ",.0f"}],
        }
        st.vega_lite_chart(rows, {"mark": "bar", "encoding": encoding}, height=90 + 22 * len(rows))


def _suggested_flags(case: api.pitch.Pitch, report: api.Report) -> None:
    for suggestion in report.details.get("suggested_flags", []):
        key, flag = suggestion["key"], suggestion["flag"]
        with st.container(horizontal=True, vertical_alignment="center"), errors_shown():
            st.text(f"Did {suggestion['company']} have this flag: {api.pitch.FLAGS[flag].title}?")
            for label, confirmed in (("Confirm", True), ("Dismiss", False)):
                if st.button(label, key=f"flag:{label}:{key}:{flag}"):
                    api.pitch.confirm_flag(shell.caller(), key, flag, confirmed)
                    _recompute(api.pitch.corrected(case, corrects=report.id), report)


def _corrections(case: api.pitch.Pitch, report: api.Report) -> None:
    details = report.details
    for name, proposal in details.get("proposed_figures", {}).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"The model read {api.pitch.METRICS[name].title} as {proposal['value']}.")
            if st.button("Accept and recompute", key=f"accept:{name}"):
                _recompute(api.pitch.corrected(case, {name: proposal["value"]}, corrects=report.id), report)

    shown = {reading["name"]: reading["shown"] for reading in details["readings"]}
    with st.expander("Correct the reading", icon=":material/edit:"), st.form(f"correct:{report.id}", border=False):
        faint("Change or add any figure, such as 1.2M or 900K a year. Empty a field to drop its figure.")
        left, right = st.columns([3, 1])
        company = left.text_input("Company", details["company"] or "")
        stages = api.pitch.STAGES
        stage = right.selectbox("Stage", stages, stages.index(details["stage"]) if details["stage"] else None)
        subject = st.text_area("What it sells, and to whom", details["subject"], height=68)
        cells = st.columns(4)
        typed = {
            name: cells[number % 4].text_input(metric.title, shown.get(name, ""))
            for number, (name, metric) in enumerate(api.pitch.METRICS.items())
        }
        if st.form_submit_button("Recompute", type="primary"):
            figures = {name: text for name, text in typed.items() if text != shown.get(name, "")}
            facts = {"company": company, "subject": subject, "stage": stage}
            changed = {name: new for name, new in facts.items() if new != details[name]}
            with errors_shown():
                new = changed.get("company"), changed.get("subject"), changed.get("stage")
                _recompute(api.pitch.corrected(case, figures, *new, corrects=report.id), report)
