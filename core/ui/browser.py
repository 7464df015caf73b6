"""What one browser remembers from visit to visit, in cookies of its own."""

from typing import Literal
from urllib.parse import quote, unquote

import streamlit as st

Habit = Literal["name", "workspace"]
_KEPT_SECONDS = 365 * 24 * 3600


def remembered(habit: Habit) -> str:
    """As it was when this tab was opened."""
    return unquote(dict(st.context.cookies).get(f"precedent_{habit}", ""))


def remember(habit: Habit, value: str) -> None:
    """A script sets it, since a page is drawn over a socket and has no reply to put a cookie in."""
    cookie = f"precedent_{habit}={quote(value, safe='')}; Max-Age={_KEPT_SECONDS}; Path=/; SameSite=Lax"
    st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)
