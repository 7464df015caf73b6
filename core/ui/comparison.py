"""One case answered with memory and without: both verdicts, the work that each took, and the claims that differ."""

from collections.abc import Sequence
from typing import Literal

import streamlit as st

from core.engine.cases import Case
from core.evidence.comparison import Comparison
from core.evidence.report import Claim, Report
from core.evidence.wording import counted
from core.ui import layout
from core.ui.report import show_claims, show_verdict
from core.ui.sources import Sources
from core.ui.text import faint, table

_WORK = ("", "Verdict", "Claims", "Precedents", "Recalls", "Records read", "Model calls (tokens)", "Time")


def show_comparison(both: Comparison, case: Case | None = None, first: Literal["on", "off"] = "on") -> None:
    sources = Sources(case)
    lanes = {"on": both.on, "off": both.off} if first == "on" else {"off": both.off, "on": both.on}
    for column, (state, report) in zip(st.columns(2), lanes.items(), strict=True):
        with column:
            layout.section(f"Memory {state}")
            show_verdict(report)
    table(_WORK, [(f"Memory {state}", *_work(report)) for state, report in lanes.items()])
    faint(f"Both answers share {counted(both.diff.shared_claims, 'claim')}. A comparison saves nothing.")
    for state, only in (("on", both.diff.only_on), ("off", both.diff.only_off)):
        if only:
            layout.section(f"Only with memory {state}")
            _by_section(lanes[state], only, sources)
    with st.expander("Both answers in full, side by side"):
        for column, (state, report) in zip(st.columns(2), lanes.items(), strict=True):
            with column:
                layout.section(f"Memory {state}")
                _by_section(report, report.claims, sources)
    sources.send_pictures()


def _by_section(report: Report, claims: Sequence[Claim], sources: Sources) -> None:
    for section in report.by_section():
        if under := [claim for claim in claims if claim.section == section]:
            show_claims(report, section, under, sources)


def _work(report: Report) -> tuple[str, ...]:
    work = report.work
    return (
        report.verdict_words,
        f"{len(report.claims):,}",
        f"{len(report.memory.precedents):,}",
        f"{work.recalls:,}",
        f"{work.records_read:,}",
        f"{work.model_calls:,} ({work.tokens:,})",
        f"{work.seconds:.2f} s",
    )
