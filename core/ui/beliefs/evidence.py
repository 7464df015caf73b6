"""The chart of how a belief's records, for and against, have added up."""

from collections import Counter

import altair as alt
import pandas as pd

from core.evidence import clock
from core.evidence.reviewed import ReviewedBelief
from core.ui import charts
from core.ui.text import faint

_SIDES = {True: "For", False: "Against"}


def evidence_chart(held: ReviewedBelief, height: int, brief: bool = False) -> None:
    """Undated records are counted from the start, so that each line ends at the belief's own count."""
    added = Counter((item.day, item.supports) for item in held.cited)
    days = sorted({day for day, _ in added if day})
    if not days:
        faint("None of its records has a date.")
        return
    rows = []
    for supports, side in _SIDES.items():
        count = added[None, supports]
        for day in dict.fromkeys([*days, max(days[-1], clock.today())]):
            count += added[day, supports]
            rows.append({"Day": f"{day}", "Evidence": side, "Records": count, "New": added[day, supports]})
    lines = alt.Chart(pd.DataFrame(rows)).encode(
        x=alt.X("Day:T", title=None).scale(type="utc").axis(format="%d %b %Y", tickCount=3 if brief else 6),
        y=alt.Y("Records:Q", title=None if brief else "Records so far").axis(format="d", tickMinStep=1),
        color=alt.Color("Evidence:N", title=None)
        .scale(domain=list(_SIDES.values()), range=[charts.GREEN, charts.RED])
        .legend(orient="right" if brief else "top", columns=1 if brief else 2),
        tooltip=[alt.Tooltip("utcyearmonthdate(Day):T", title="Day"), "Evidence:N", "Records:Q"],
    )
    dots = lines.mark_circle(size=60, opacity=1).transform_filter("datum.New > 0")
    charts.draw(lines.mark_line(interpolate="step-after") + dots, height)
