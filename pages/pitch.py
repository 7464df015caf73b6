import streamlit as st

from core import api
from core.ui import desk
from core.ui.pitch.audit import example_buttons, show_audit
from core.ui.pitch.deals import portfolio, what_happened
from core.ui.text import errors_shown

desk.heading("pitch", needs="your portfolio spreadsheet")
audit_tab, portfolio_tab, earlier_tab = st.tabs(
    ["Audit", "Portfolio", "Earlier audits"], key="pitch_tab", on_change="rerun"
)

with audit_tab:
    left, right = st.columns(2)
    file = left.file_uploader("The deck", api.pitch.SUFFIXES)
    text = right.text_area(
        "Or paste the pitch", key="pitch_text", persist_state="session", height=68, disabled=bool(file)
    )
    audit, compare = desk.controls("pitch", "Audit")
    example_buttons()
    if audit or compare:
        with errors_shown():
            last = desk.forget("pitch")
            if file or text.strip():
                desk.ask(api.pitch.read(api.Upload(file.name, file.getvalue()) if file else text), compare)
            elif last and compare:
                desk.ask(last, compare)
            else:
                raise api.BadInput("Choose a deck, or paste a pitch.")
    if (shown := desk.current("pitch")) and isinstance(shown.case, api.pitch.Pitch):
        show_audit(shown.case, shown.report)
        what_happened(shown.report)

if portfolio_tab.open:
    with portfolio_tab:
        portfolio()
if earlier_tab.open:
    with earlier_tab:
        desk.earlier_reports("pitch")
