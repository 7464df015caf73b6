import streamlit as st

from core.engine.replays import LATEST_CASES
from core.ui import layout, proof, shell

me = shell.caller()
layout.title(
    "Proof",
    "Does memory help on your own history, and how much of that is Hindsight? Each past case is answered with memory, "
    "with the ledger alone and with neither, knowing only what was known on its day. No record changes.",
)
desks = me.require_any("analyst")
desk = layout.one_desk(desks, proof.desk_in_address(desks))
st.query_params["desk"] = desk
with layout.row("bottom"):
    cases = st.number_input("The latest cases", 1, 100_000, LATEST_CASES, width=160)
    runs = 0
    if me.services.model:
        runs = st.number_input("Runs with the model", 0, 20, 0, width=180, help="Each run costs up to 30 model calls.")
    st.button("Replay", type="primary", on_click=proof.start, args=(desk, cases, runs), disabled=proof.is_running(desk))
proof.outcome(desk)
