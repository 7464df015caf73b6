import streamlit as st

from core.ui import layout
from core.ui.beliefs.lists import acting_alone, all_beliefs, insights, needs_a_manager
from core.ui.beliefs.one import one_belief

layout.title(
    "Learned beliefs",
    "The patterns that the desks derive from your records and act on. Confirm, correct, retire or pin them.",
)
if wanted := st.query_params.get("belief"):
    one_belief(wanted)
else:
    acting_alone()
    layout.tabs(
        "beliefs_tab", {"Needs a manager": needs_a_manager, "All beliefs": all_beliefs, "Hindsight's own": insights}
    )
