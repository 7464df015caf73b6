"""Every chart is Altair over a data frame, and is drawn here, so that all have one look."""

import altair as alt
import streamlit as st

# The tints of style.css, which read on the light theme and on the dark.
BLUE = "#327ddc"
AMBER = "#e69600"
GREY = "#808894"
RED = "#dc3545"
GREEN = "#1ea05a"
PURPLE = "#8c5ae1"
# A legend does not wrap by itself, so its columns follow the chart's width.
_LEGEND_COLUMNS = alt.ExprRef("max(2, floor(width / 125))")
_LEGEND_LABEL = alt.ExprRef("max(140, width / 2 - 30)")


def draw(chart: alt.Chart | alt.LayerChart, height: int) -> None:
    """Streamlit's theme supplies the colours of text, grid and background, light or dark."""
    styled = (
        chart.properties(height=height)
        .configure_mark(color=BLUE)
        .configure_range(category=[BLUE, AMBER, GREEN, PURPLE, RED, GREY])
        .configure_axis(labelLimit=260, labelOverlap=True, labelSeparation=8)
        .configure_axisX(labelAngle=0)
        .configure_legend(orient="top", offset=6, columns=_LEGEND_COLUMNS, labelLimit=_LEGEND_LABEL)
    )
    st.altair_chart(styled, width="stretch", theme="streamlit")
