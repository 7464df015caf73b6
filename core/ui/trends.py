"""Home's four charts. With nothing to show, none imports Altair or pandas."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from html import escape

import streamlit as st

from core.engine.trends import COUNTED, PERIODS, Period, Step, trends
from core.evidence.wording import counted
from core.evidence.work import show_totals
from core.ui import layout, shell
from core.ui.text import faint

_HEIGHT = 260
_LABELS: dict[Step, str] = {"day": "%d %b", "week": "%d %b", "month": "%b %Y"}

Point = tuple[Period, str, float]  # with the name of its series


@dataclass(frozen=True)
class _Panel:
    title: str
    figure: str  # over all the periods
    counts: str
    points: Sequence[Point]
    empty: str
    series: str = ""  # what tells bars apart; with none it is a line
    format: str = ",.0f"


def trend_charts() -> None:
    chosen: Step | None = st.session_state.get(key := shell.slot("trends by"))
    found = trends(shell.caller(), chosen)
    st.segmented_control(
        "Count", list(PERIODS), default=found.by, required=True, key=key, label_visibility="collapsed",
        format_func=lambda step: f"Last {PERIODS[step]} {step}s",
    )  # fmt: skip
    for cell, panel in layout.grid(_panels(found.periods), 2):
        with cell.container(border=True, height="stretch", gap="xsmall"):
            st.html(f'<div class="p-case">{panel.title}</div><div class="p-title">{escape(panel.figure)}</div>')
            faint(panel.counts)
            if panel.points:
                _draw(panel, found.periods, found.by)
            else:
                faint(panel.empty)


def _panels(periods: Sequence[Period]) -> list[_Panel]:
    cases, questions = sum(sum(one.cases.values()) for one in periods), sum(one.questions for one in periods)
    invoices, touchless = sum(one.invoices for one in periods), sum(one.touchless for one in periods)
    currencies = sorted({currency for one in periods for currency in one.cleared})
    money = {name: sum((one.cleared.get(name, Decimal(0)) for one in periods), Decimal(0)) for name in currencies}
    panels = {
        "cases": _Panel(
            "Cases",
            f"{cases:,}",
            COUNTED["cases"],
            [(one, layout.desk_title(desk), count) for one in periods for desk, count in one.cases.items()],
            "None in this time. Bring one to a desk.",
            series="Desk",
        ),
        "touchless": _Panel(
            "Touchless share",
            f"{touchless / invoices:.0%} of {counted(invoices, 'invoice')}" if invoices else "No invoices",
            COUNTED["touchless_share"],
            [(one, "", one.touchless_share) for one in periods if one.touchless_share is not None],
            "No invoice arrived in this time.",
            format=".0%",
        ),
        "cleared": _Panel(
            "Money cleared by beliefs",
            show_totals(money),
            COUNTED["cleared"],
            [(one, name or "Not stated", float(amount)) for one in periods for name, amount in one.cleared.items()],
            "No belief cleared an invoice in this time.",
            series="Currency",
        ),
        "questions": _Panel(
            "Questions asked per case",
            f"{questions / cases:.2f}" if cases else "No cases",
            f"{COUNTED['questions_per_case']} It should fall as the desks learn.",
            [(one, "", one.questions_per_case) for one in periods if one.questions_per_case is not None],
            "No case came in this time.",
            format=".2~f",
        ),
    }
    of_a_queue = () if "ap" in shell.caller().desks() else ("touchless", "cleared")
    return [panel for name, panel in panels.items() if name not in of_a_queue]


def _draw(panel: _Panel, periods: Sequence[Period], by: Step) -> None:
    import altair as alt
    import pandas as pd

    from core.ui import charts

    names = {one.starts: one.starts.strftime(_LABELS[by]).lstrip("0") for one in periods}
    rows = [(names[one.starts], series, value) for one, series, value in panel.points]
    when = "Week of" if by == "week" else by.capitalize()
    top = 1 if panel.format.endswith("%") or not any(value for _, _, value in rows) else alt.Undefined
    tips = [alt.Tooltip("when:O", title=when), alt.Tooltip("value:Q", title=panel.title, format=panel.format)]
    y = alt.Y("value:Q", title=None).axis(format=panel.format, tickCount=4, tickMinStep=1 if panel.series else 0)
    chart = alt.Chart(pd.DataFrame(rows, columns=["when", "series", "value"])).encode(
        x=alt.X("when:O", title=None).scale(domain=list(names.values())), y=y.scale(domainMax=top), tooltip=tips
    )
    if not panel.series:
        charts.draw(chart.mark_line(point=alt.OverlayMarkDef(size=70)), _HEIGHT)
        return
    chart = chart.mark_bar().encode(
        color=alt.Color("series:N", title=None),
        tooltip=[*tips, alt.Tooltip("series:N", title=panel.series)],
    )
    charts.draw(chart.encode(xOffset="series:N") if panel.series == "Currency" else chart, _HEIGHT)
