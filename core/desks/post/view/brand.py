"""The brand's profile, beside its rules."""

import streamlit as st

from core.desks.post.records.networks import titles
from core.desks.post.records.posts import Profile
from core.desks.post.service import brand
from core.desks.post.view.rulebook import rules
from core.ui import layout, shell
from core.ui.text import errors_shown, faint

_TOPICS = ["new product", "behind the scenes", "tips", "event", "community", "discount", "seasonal", "hiring"]
_VOICES = ["Warm and friendly", "Playful", "Plain and direct", "Expert", "Premium and calm"]


def profile_and_rules() -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        _profile()
    with right:
        rules()


def _profile() -> None:
    me, networks = shell.caller(), titles()
    now = brand.profile(me) or Profile(
        time_zone=st.context.timezone if st.context.timezone in brand.time_zones() else None
    )
    layout.section("Brand profile")
    with st.form(shell.slot("profile")), errors_shown():
        voices = [now.voice, *_VOICES] if now.voice else _VOICES
        zones = [now.time_zone, *brand.time_zones()] if now.time_zone else brand.time_zones()
        fields = {
            "name": st.text_input("Brand", now.name),
            "networks": st.pills(
                "Networks", networks, selection_mode="multi", default=now.networks, format_func=networks.__getitem__
            ),
            "topics": st.multiselect(
                "Topics", dict.fromkeys([*now.topics, *_TOPICS]), now.topics, accept_new_options=True
            ),
            "voice": st.selectbox("Voice", dict.fromkeys(voices), 0 if now.voice else None, accept_new_options=True)
            or "",
            "time_zone": st.selectbox("Time zone", dict.fromkeys(zones), 0 if now.time_zone else None),
            "rules": st.text_area(
                "Hard rules, one a line", "\n".join(now.rules), placeholder="Never more than 4 hashtags"
            ).splitlines(),
        }
        if st.form_submit_button("Save the profile", type="primary", disabled=not me.may("manager", "post")):
            brand.save_profile(me, fields)
            shell.done("The profile is saved, in place of the one before.")


def ask_for_zone(place: str) -> None:
    me, zones = shell.caller(), brand.time_zones()
    if not me.may("manager", "post"):
        faint("No hour is proposed until a manager has set the brand's time zone.")
        return
    with layout.row("bottom"):
        here = zones.index(st.context.timezone) if st.context.timezone in zones else None
        zone = st.selectbox("Which time zone is the brand in?", zones, here, key=f"zone:{place}", width=280)
        if st.button("Set the time zone", key=f"set zone:{place}", disabled=not zone):
            brand.save_profile(me, dict(brand.profile(me) or {}) | {"time_zone": zone})
            shell.done(f"Times are now in {zone}.")
