import streamlit as st

from core import api
from core.ui import desk, shell
from core.ui.ap import afterwards
from core.ui.ap.intake import drop_zone
from core.ui.ap.queue import waiting_queue

desk.heading("ap", needs="your vendors, orders, receipts and past resolutions")
if api.thresholds(shell.caller(), "ap").model_dump()["shadow"]:
    st.info("Shadow mode is on: nothing clears by itself. Switch it off under Settings, Thresholds.")

others = {
    "Decided": afterwards.decided,
    "Payments": afterwards.payments,
    "Touchless rate": afterwards.trend,
    "Vendors": afterwards.vendors,
}
queue_tab, *other_tabs = st.tabs(["Queue", *others], key="ap_tab", on_change="rerun")
with queue_tab:
    drop_zone()
    waiting_queue()
for tab, show in zip(other_tabs, others.values(), strict=True):
    if tab.open:
        with tab:
            show()
