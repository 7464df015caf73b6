import streamlit as st

from core.ui import demo, home, layout
from core.ui.report import earlier_reports
from core.ui.status import indexing_progress
from core.ui.trends import trend_charts

layout.title("Precedent")
st.markdown(
    "Bring a case. Precedent examines it, sets it beside **what really happened to your team before**, and "
    "shows where each sentence of the answer comes from. Code decides. A model, if you add one, only reads "
    "and writes prose."
)
demo.demo_buttons()
indexing_progress()
layout.section("Waiting for a person")
home.desk_cards()
layout.section("How it is going")
trend_charts()
home.when_opened("Learned this week", home.learned_this_week)
layout.section("Latest reports")
earlier_reports(None, latest=True)
