"""The supervisor's tab. It only shows: a command is never started from a page."""

from functools import partial

import streamlit as st

from core.desks.code.records import PATCH_WORDS, SERVICE_WORDS, Patch, Service
from core.desks.code.service import supervision
from core.desks.code.service.supervision import Overview
from core.engine.callers import Caller
from core.ui import desk, layout, shell
from core.ui.downloads import download
from core.ui.text import faint, moment, notice, table

_CAUSES = {
    "bug": "an exception",
    "signal": "a signal: never patched",
    "memory": "out of memory: never patched",
    "dependency": "a dependency down: never patched",
    "exit": "an exit with no traceback",
}


def supervisor() -> None:
    me = shell.caller()
    found = supervision.overview(me)
    faint(
        "The supervisor runs a Python service and heals a crash only where a verified fix matches it. "
        "It runs a job once and only proposes, unless you declare it safe to run again. "
        "Whoever runs the service starts it there, as the manual's page on the supervisor describes."
    )
    if not found.services:
        faint("No service has been supervised yet.")
        return
    st.button("Refresh", icon=":material/refresh:", key="heal_refresh")
    _services(me, found.services)
    if found.crashes:
        _crashes(found)


def _services(me: Caller, services: list[Service]) -> None:
    layout.section("Services")
    for service in (one for one in services if one.state == "needs_person"):
        notice("warning", f"{service.name} needs a person. {service.note}")
        if desk.may_ask("code"):
            seen = partial(supervision.acknowledge, me, service.id)
            st.button("Mark as seen", key=f"heal_seen_{service.id}", on_click=shell.attempt, args=(seen, "Noted."))
    rows = [
        (
            f"{one.name} (pipeline)" if one.pipeline else one.name,
            SERVICE_WORDS[one.state],
            moment(one.at),
            "applies patches" if one.applies else "only proposes",
        )
        for one in services
    ]
    table(("Service", "State", "Since", "Mode"), rows)


def _crashes(found: Overview) -> None:
    layout.section("Crashes and patches")
    patches = {crash.id: [patch for patch in found.patches if patch.crash == crash.id] for crash in found.crashes}
    rows = [
        (
            str(number),
            moment(crash.at),
            crash.service,
            crash.headline,
            f"{_CAUSES[crash.cause]}; the process survived" if crash.survived else _CAUSES[crash.cause],
            "; ".join(PATCH_WORDS[patch.state] for patch in patches[crash.id]) or "none",
        )
        for number, crash in enumerate(found.crashes, 1)
    ]
    table(("No.", "When", "Service", "What happened", "Cause", "Patch"), rows)
    labels = {crash.id: f"{row[0]}. {crash.service}, {row[1]}" for crash, row in zip(found.crashes, rows, strict=True)}
    chosen = st.selectbox("Crash to open", list(labels), format_func=labels.__getitem__, key="heal_crash")
    crash = next(one for one in found.crashes if one.id == chosen)
    for patch in patches[crash.id]:
        _patch(patch)
    if crash.traceback:
        with st.expander("Traceback", expanded=not patches[crash.id]):
            st.code(crash.traceback, language=None)
    if crash.reproducer:
        with st.expander("Reproducer drawn from the crash"):
            st.code(crash.reproducer, language="python")
            download("Download the reproducer", crash.reproducer, "reproduce.py", "text/x-python", key="heal_script")


def _patch(patch: Patch) -> None:
    state = f"Patch to {patch.path}: {PATCH_WORDS[patch.state]}. {patch.note}"
    notice("success" if patch.state == "held" else "error" if patch.failed else "info", state)
    how = "by its pattern" if patch.by == "pattern" else "by a model (generated)"
    became = f" It is now the precedent {patch.fix}." if patch.fix else " It is not precedent."
    faint(f"Adapted {how} from the fix {patch.precedent}.{became}")
    st.code(patch.diff, language="diff")
    if patch.state == "proposed":
        download("Download the patch", patch.diff, f"{patch.id}.diff", "text/x-diff", key=patch.id)
