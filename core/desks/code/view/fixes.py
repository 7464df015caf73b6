"""The bugs that the team has fixed, with the pattern learned from each, and the ways to add one."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from core.desks.code.records import STATE_WORDS
from core.desks.code.service import fixes, learned
from core.desks.code.service.learned import FixedBug
from core.engine.callers import Caller
from core.evidence.wording import counted
from core.ui import desk, layout, shell
from core.ui.text import Link, errors_shown, faint, notice, table

_SHOWN, _MATCHES = 200, 3
_ORIGINS = {"import": "Entered", "git": "Git", "shipped": "Shipped after an audit", "supervisor": "The supervisor"}


def fixed_bugs() -> None:
    me = shell.caller()
    taught = learned.taught(me, limit=_SHOWN)
    if desk.may_ask("code"):
        _from_git(me, taught)
        _by_hand(me)
    if patterned := {one.key: one for one in taught if one.pattern}:
        if desk.may_ask("code"):
            _on_a_repository(me)
        _one_pattern(me, patterned)
    _last_trial(taught)
    rows = [
        (
            Link(_name(one), shell.record_address("fixes", one.key)),
            f"{one.fix.fixed_on or ''}",
            _ORIGINS[one.fix.origin],
            STATE_WORDS[one.state],
            one.pattern or _quoted(one.refusal or ""),
        )
        for one in taught
    ]
    if rows:
        faint(
            "An active pattern gives findings, one on trial only notes, and one that is held back nothing. "
            "In a pattern, $A and $B stand for any expression."
        )
    table(["Bug", "Fixed", "From", "State", "Learned pattern"], rows, "No fixed bug is on record yet.")
    if len(taught) == _SHOWN:
        faint(f"These are the latest {_SHOWN}. The Memory page has them all.")


def _name(bug: FixedBug) -> str:
    """The places of one commit share its title."""
    function = re.search(r"(?:def|function) (\w+)", bug.fix.before)
    where = ", ".join(filter(None, (bug.fix.path, function and function[1])))
    return f"{bug.fix.title} ({where})" if bug.fix.origin == "git" and where else bug.fix.title


def _quoted(text: str) -> str:
    return re.sub(r"`(.+)`", r"“\1”", text)


def _tried(bugs: Sequence[FixedBug], opening: str) -> NoReturn:
    st.session_state[shell.slot("tried", "code")] = [bug.key for bug in bugs]
    states = Counter(STATE_WORDS[bug.state].lower() for bug in bugs)
    shell.done(f"{opening}: {', '.join(f'{count} {state}' for state, count in states.items())}.")


def _last_trial(taught: Sequence[FixedBug]) -> None:
    keys = st.session_state.get(shell.slot("tried", "code"), ())
    rows = [
        (_name(bug), STATE_WORDS[bug.state], f"{one.place}, in {sample.name}", one.code)
        for bug in taught
        if bug.key in keys
        for sample in bug.tried_on
        for one in sample.matches[:_MATCHES]
    ]
    if rows:
        faint("What the patterns matched when they were tried just now:")
        table(["Bug", "State", "Where", "What it matched"], rows)


def _on_a_repository(me: Caller) -> None:
    with st.expander("Try the patterns on your repository", icon=":material/science:"), errors_shown():
        faint(
            "A pattern from a saved history stays on trial until it has met its code. "
            "Drop a ZIP of the repository here, such as the one that GitHub or GitLab lets you download."
        )
        file = st.file_uploader("The repository")
        if st.button("Try the patterns", type="primary", disabled=not file) and file:
            with st.spinner("Trying the patterns"):
                bugs = learned.try_patterns(me, shell.uploaded(file))
            _tried([bug for bug in bugs if bug.pattern], f"Tried on {file.name}")


def _one_pattern(me: Caller, bugs: dict[str, FixedBug]) -> None:
    with st.expander("See how a pattern fared, narrow it or promote it", icon=":material/rule:"):
        bug = bugs[st.selectbox("Fixed bug", bugs, format_func=lambda key: f"{_name(bugs[key])}, {key}")]
        st.code(bug.pattern, None, wrap_lines=True)
        notice("success" if bug.state == "active" else "info", f"{STATE_WORDS[bug.state]}. {bug.why}")
        matches = [(sample.name, one.place, one.code) for sample in bug.tried_on for one in sample.matches]
        table(["Tried on", "Where", "What it matched"], matches)
        if me.may("manager", "code"):
            _ruling(me, bug)


def _ruling(me: Caller, bug: FixedBug) -> None:
    with st.form(f"pattern:{bug.key}", border=False), errors_shown():
        left, right = st.columns(2)
        folder = left.text_input("Only in this folder", bug.folder, placeholder="billing/")
        names = right.text_input("Only where the code has one of these names", ", ".join(bug.names))
        with layout.row():
            narrows = st.form_submit_button("Narrow")
            promotes = st.form_submit_button("Promote", type="primary")
            if st.form_submit_button("Hold back", disabled=bug.state == "held_back"):
                shell.done(learned.hold_back(me, bug.key).sentence())
        if narrows or promotes:
            narrowed = learned.narrow(me, bug.key, folder=folder, names=names.split(","))
            shell.done((learned.promote(me, bug.key) if promotes else narrowed).sentence())


def _from_git(me: Caller, taught: Sequence[FixedBug]) -> None:
    with st.expander("Learn from git history", icon=":material/history:"), errors_shown():
        faint(
            "Drop a saved git log that includes each commit's changes, or a patch file, and pick the commits that "
            "were real fixes. The manual's page on the Code audit says how to save one."
        )
        if not (file := st.file_uploader("The history")):
            return
        log, slot = shell.uploaded(file), shell.slot("commits", "code")
        if st.session_state.get(slot, [None])[0] != file.file_id:
            st.session_state[slot] = file.file_id, fixes.candidates(log, limit=_SHOWN)
        recorded = {bug.key.removeprefix("git-").partition("-")[0] for bug in taught}
        new = [one for one in st.session_state[slot][1] if one.commit[:10] not in recorded]
        commits = {one.commit: f"{one.day or ''} {one.subject}" for one in new}
        faint(
            "Not offered: commits that are recorded already, change no existing code, or change too much to be one fix."
        )
        picked = st.multiselect("Commits", list(commits), format_func=commits.__getitem__)
        if st.button("Record these fixes", type="primary", disabled=not picked):
            left_out: list[str] = []
            with st.spinner("Learning and trying the patterns"):
                bugs = fixes.from_git(me, log, picked, say=left_out.append)
            _tried(bugs, " ".join([*left_out, f"Recorded {counted(len(bugs), 'fix')}"]))


def _by_hand(me: Caller) -> None:
    with layout.folded_form("Add one fixed bug", "teach", ":material/add:"):
        title = st.text_input("What went wrong")
        left, right = st.columns(2)
        before = left.text_area("The code before")
        after = right.text_area("The code after")
        left, right = st.columns(2)  # a row of its own, so that a phone keeps the two versions together
        lesson = left.text_input("Lesson")
        on = right.date_input("Fixed on")
        if st.form_submit_button("Record", type="primary"):
            bug = fixes.teach(me, title, before, after, lesson=lesson, on=on)
            shell.done(f"Recorded as {bug.with_matches() if bug.pattern else _quoted(bug.sentence())}")
