"""The alerts that the webhook received, and the webhook's token."""

from functools import partial
from urllib.parse import quote, urlsplit

import streamlit as st

from core.desks.incident.reading.alerts import is_label
from core.desks.incident.records import Received
from core.desks.incident.service import inbox, tokens
from core.desks.incident.view.intake import triage
from core.engine.callers import Caller
from core.errors import PrecedentError
from core.evidence.records import Record
from core.ui import answers, desk, layout, shell
from core.ui.text import Link, faint, moment, notice, table
from core.ui.webhooks import ADDRESS

_SHOWN = 30
_LABELS_SHOWN = 6


@st.fragment(run_every="10s")
def inbox_tab() -> None:
    if st.session_state.get("incident_tab") != "Inbox" or "told" in st.session_state:  # the whole page must change
        st.rerun()
    me = shell.caller()
    waiting = inbox.inbox(me)
    if not waiting:
        off = "" if tokens.webhook_is_on(me) else " The webhook is off: turn it on under Webhook."
        faint(f"No alert waits.{off}")
    for entry in waiting[:_SHOWN]:
        _card(me, entry)
    if len(waiting) > _SHOWN:
        faint(f"These are the latest {_SHOWN}.")
    done = [entry for entry in inbox.inbox(me, everything=True) if not entry.body.waits][:_SHOWN]
    rows = [(entry.body.alert.title, _state(entry.body), moment(entry.body.received)) for entry in done]
    table(["No longer waiting", "State", "Received"], rows)
    if (dismissed := [entry for entry in done if _state(entry.body) == "Dismissed"]) and desk.may_ask("incident"):
        with st.expander("Put a dismissed alert back"):
            for entry in dismissed:
                _card(me, entry)


def webhook_tab() -> None:
    me = shell.caller()
    faint("Alertmanager, Grafana, PagerDuty, Sentry and Datadog can send their alerts to the inbox. Each arrives once.")
    token = _token_buttons(me) if me.may("manager", "incident") else None
    if not tokens.webhook_is_on(me):
        faint("The webhook is off until a manager makes a token.")
        return
    here = urlsplit(st.context.url or "")
    faint("The webhook is on. Send a POST to:")
    st.code(
        f"{here.scheme}://{here.netloc}{ADDRESS.format(desk='incident', workspace=quote(me.workspace))}", language=None
    )
    if token:
        notice("warning", "Copy the token now. Only its hash is kept, so it cannot be shown again.")
        st.code(token, language=None)
    faint("Give the token as a Bearer token, as the password of Basic authentication, or as ?token= in the address.")


def _card(me: Caller, entry: Record[Received]) -> None:
    alert = entry.body.alert
    labels = [line.text for line in alert.lines if is_label(line)][:_LABELS_SHOWN] or [alert.service]
    with layout.card():
        with st.container(gap=None):
            st.text(alert.title)
            faint(", ".join(filter(None, (alert.vendor, moment(entry.body.received), *labels))))
        if entry.body.dismissed:
            back = partial(shell.attempt, partial(inbox.dismiss, me, entry.key, undo=True), "The alert waits again.")
            st.button("Put back", key=f"back:{entry.key}", on_click=back)
        elif desk.may_ask("incident"):
            st.button("Triage this", key=f"open:{entry.key}", on_click=_open, args=(entry.key,))
            dismiss = partial(shell.attempt, partial(inbox.dismiss, me, entry.key), "The alert is dismissed.")
            st.button("Dismiss", key=f"dismiss:{entry.key}", on_click=dismiss)


def _token_buttons(me: Caller) -> str | None:
    """Returns a token that was just made."""
    with layout.row():
        make = st.button("Make a new token", type="primary", help="It ends any earlier token.")
        token = tokens.make_token(me) if make else None
        if tokens.webhook_is_on(me):
            off = partial(shell.attempt, partial(tokens.revoke_token, me), "The token no longer works.")
            st.button("Turn off", on_click=off)
    return token


def _open(key: str) -> None:
    try:
        answers.ask(inbox.case_of(shell.caller(), key), answer=triage)
    except PrecedentError as error:
        shell.tell(error.on_a_page, "error")
    st.session_state["incident_tab"] = "Triage"


def _state(entry: Received) -> str | Link:
    if entry.report:
        words = "Triaged, resolved" if entry.alert.resolved else "Triaged"
        return Link(words, shell.report_address("incident", entry.report))
    return "Resolved" if entry.alert.resolved else "Dismissed"
