"""The saved metrics' latest periods, with the unusual ones first."""

import streamlit as st

from core.desks.metric.records import CAUSE_WORDS, Scan
from core.desks.metric.service.saved import saved_metrics
from core.desks.metric.service.scans import in_order, latest_scans, scan
from core.desks.metric.view.definition import remembered
from core.ui import desk, layout, shell
from core.ui.text import errors_shown, faint, link, table


def board() -> None:
    me = shell.caller()
    if not (metrics := saved_metrics(me)):
        return
    may_scan, scans = desk.may_ask("metric"), latest_scans(me)
    # A warehouse is asked only when someone presses the button.
    new = [m for m in metrics if not m.table.connection and m.name not in {one.metric for one in scans}]
    if new and may_scan:
        with errors_shown():
            scans += remembered(("board", repr(new)), lambda: scan(me, [m.name for m in new], save=False))
    header = ["Metric", "Latest period", "Figure", "Change", "Is it usual?", "Main finding", "Found last time"]
    table(header, map(_row, in_order(scans)), "The saved metrics have not been scanned yet.")
    with layout.row():
        if may_scan and st.button("Scan now", icon=":material/radar:"):
            with errors_shown(), st.spinner("Scanning"):
                scan(me)
                shell.done("Scanned the saved metrics.")
        for one in (one for one in scans if one.report):
            st.html(link(f"Why {one.metric} moved", shell.report_address("metric", one.report)), width="content")
        if scans:
            faint(f"As of {min(one.scanned_on for one in scans)}.")


def _row(one: Scan) -> list[str]:
    if one.error:
        return [one.metric, "", "", "", "Not scanned", one.error, ""]
    change = one.change if one.percent is None else f"{one.change} ({one.percent:+.1f}%)"
    usual = ("Unusual" if one.unusual else "Usual") if one.judged else "Too little history to tell"
    return [one.metric, one.period, one.figure, change, usual, CAUSE_WORDS[one.verdict].capitalize(), one.last_time]
