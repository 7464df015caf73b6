import streamlit as st

from core import api
from core.ui import desk, shell
from core.ui.text import tiles

me = shell.caller()
counts = api.record_counts(me)

st.title("Precedent", anchor=False)
st.markdown(
    "Bring a case. Precedent examines it, sets it beside **what really happened to your team before**, and "
    "shows where each sentence of the answer comes from. Code decides. A model, if you add one, only widens "
    "and words the answer."
)

st.subheader("What to do next", anchor=False)
history, case, model = st.columns(3, border=True)
with history:
    has_history = any(kind in api.IMPORT_KINDS for kind in counts)
    st.markdown(f"**1. Import your history** {':green[:material/check_circle:] done' * has_history}")
    st.caption("Your own spreadsheets, as they are. You see how it is read before anything is stored.")
    st.page_link(shell.page("import"), label="Import a file", icon=":material/upload_file:")
    if st.button("Or load invented data", type="tertiary", icon=":material/science:"):
        api.load_demo(api.connect(api.DEMO_WORKSPACE, wait=False))
        shell.switch_workspace(api.DEMO_WORKSPACE)
        shell.tell("The workspace demo now holds invented data. Open a desk and try its example.")
        st.rerun()
with case:
    st.markdown("**2. Bring a case**")
    for listed in api.DESKS:
        st.caption(listed.purpose)
        st.page_link(shell.page(listed.name), label=f"Open the {listed.title}", icon=listed.icon)
with model:
    st.markdown("**3. Say what happened**")
    st.caption("Each report ends with that question, and your answer is the next case's precedent.")
    st.page_link(shell.page("settings"), label="Set thresholds, or add a model", icon=":material/settings:")

st.subheader("In this workspace", anchor=False)
tiles((kind.capitalize(), f"{counts.get(kind, 0):,}") for kind in api.IMPORT_KINDS if kind in counts)
shell.indexing_progress()
desk.earlier_reports(None, limit=8)
