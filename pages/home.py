import streamlit as st

from core.ui import demo, home, layout
from core.ui.report import earlier_reports
from core.ui.status import indexing_progress

layout.title("Precedent")
st.markdown(
    "Bring a case. Precedent examines it, sets it beside **what really happened to your team before**, and "
    "shows where each sentence of the answer comes from. Code decides. A model, if you add one, only reads "
    "and writes prose."
)
demo.demo_buttons()
indexing_progress()
home.desk_cards()
layout.section("Learned this week")
home.learned_this_week()
layout.section("Latest reports")
earlier_reports(None, latest=True)
