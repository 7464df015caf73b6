"""The state of memory and of the model, which keeps itself up to date."""

import streamlit as st

from core.engine.memory_index import memory_status, start_memory
from core.engine.records import record_counts
from core.evidence.wording import counted, joined
from core.ui import shell
from core.ui.text import badge, errors_shown, faint, notice

_PHASES = {
    "ready": ("ok", "Memory ready"),
    "starting": ("caution", "Memory starting"),
    "stopped": ("input", "Memory stopped"),
    "failed": ("flag", "Memory unavailable"),
}


@st.fragment(run_every="2s")
def status_line() -> None:
    with errors_shown():
        me = shell.caller()
        if not me.desks():  # the sign-in has expired, or the last role is gone: the page must not stay open
            st.rerun()
        status, model = memory_status(me), me.services.model
        ready = status.phase == "ready"
        memory = badge("caution", "Memory indexing") if ready and status.waiting else badge(*_PHASES[status.phase])
        st.html(f"{memory} {badge('ok', 'Model on') if model else badge('input', 'No model')}")
        if details := joined(
            "" if ready else status.detail,
            f"{counted(status.waiting, 'record')} to index." if status.waiting else "",
            f"Hindsight refused {counted(status.refused, 'record')}." if status.refused else "",
            f"Model: {', then '.join(model.chain)}." if model else "",
        ):
            faint(details)
        if status.phase in ("stopped", "failed"):
            label = "Start memory" if status.phase == "stopped" else "Try again"
            st.button(label, on_click=start_memory, args=(me,))


@st.fragment(run_every="1s")
def indexing_progress(say_when_done: bool = True) -> None:
    """How far the background indexing has come since its backlog was last empty."""
    with errors_shown():
        me = shell.caller()
        status = memory_status(me)
        peak = shell.slot("backlog")
        total = st.session_state[peak] = max(st.session_state.get(peak, 0), status.waiting)
        if status.waiting and status.phase in ("failed", "stopped"):
            notice("warning", f"Stored safely. Records that wait for memory: {status.waiting:,}. {status.detail}")
        elif status.waiting:
            doing = "Indexing" if status.phase == "ready" else "Stored. Waiting for memory to start"
            st.progress(1 - status.waiting / total, f"{doing}: {status.waiting:,} to go. You can leave this page.")
        else:
            st.session_state[peak] = 0
            if say_when_done and status.phase == "ready" and not status.refused and record_counts(me):
                faint("Every record in this workspace is recallable.")
