"""For an administrator: whose account at the provider each address stands for."""

import streamlit as st

from core.engine import team
from core.ui import layout, shell
from core.ui.text import errors_shown, faint, moment, table


def show_accounts() -> None:
    me = shell.caller()
    if me.roles is not None or not me.services.settings.oidc_issuer:
        return
    layout.section("Accounts")
    faint(
        "An address is tied to the first account that signs in with it verified. Tie it yourself where the provider "
        "does not verify addresses, or where someone has a new account. The account gets all of the address's roles."
    )
    trail = st.toggle("Show every change")
    rows = [
        (one.person, one.account or "none", moment(one.recorded_at), one.author) for one in team.accounts(me, trail)
    ]
    table(["Person", "Account", "Since", "By"], rows)
    with st.form("bind"), errors_shown():
        person = st.text_input("Their email address")
        account = st.text_input("Their account", help="They see it after signing in. Leave it blank to untie them.")
        if st.form_submit_button("Save the account"):
            team.bind(me, person, account)
            shell.done("The account is saved. It holds from their next click.")
