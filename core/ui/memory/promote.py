"""The form with which a manager makes a rule of an observation."""

import streamlit as st

from core.engine import promotion
from core.engine.inspector import Insight
from core.engine.records import records
from core.evidence.rules import Rule
from core.ui import layout, shell
from core.ui.text import faint, link


def offer_promotion(item: Insight) -> None:
    me = shell.caller()
    if not promotion.can_be_promoted(item):
        return
    made = [rule for rule in records(me, Rule.kind) if rule.source == promotion.source_of(item)]
    for rule in made:
        said = f"It is a rule at {layout.desk_title(rule.body.desk)}"
        st.html(f'<div class="p-faint">{link(said, shell.record_address(Rule.kind, rule.key))}</div>')
    done = {rule.body.desk for rule in made}
    if not (desks := [desk for desk in promotion.desks_of(item) if me.may("manager", desk) and desk not in done]):
        return
    id = promotion.id_of(item)
    with layout.folded_form("Promote to a rule", shell.slot("promote", id), ":material/gavel:"):
        faint("The rule is kept in your name, and stays when the observation changes.")
        text = st.text_area("The rule", item.text)
        desk = st.selectbox("For the desk", desks, format_func=layout.desk_title)
        if st.form_submit_button("Make it a rule", type="primary"):
            promotion.promote(me, id, desk, text)
            shell.done(f"It is now a standing rule at {layout.desk_title(desk)}.")
