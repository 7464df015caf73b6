"""The one widget for checking readings: the source on one side, and what was read from it on the other."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape

import streamlit as st

from core.engine import readings as checks
from core.engine.answers import Answered, as_checked
from core.engine.cases import ReadCase
from core.engine.contract import load_desk
from core.errors import PrecedentError
from core.evidence.readings import STATUS_WORDS, Reading, Reply, to_check
from core.evidence.report import Report
from core.evidence.wording import counted
from core.ui import answers, desk, layout, shell
from core.ui.sources import show_source
from core.ui.text import Link, badge, faint, table

RIGHT, NOT_THERE, LATER = "Right", "Not there", "Later"
_AT_ONCE = 30  # readings in one form; the rest follow once these are done
_LONG = 40  # characters of a value that needs more than one line

ShowSource = Callable[[Sequence[Reading]], None]


def check_report(case: ReadCase, report: Report) -> None:
    """What waits to be checked, then the other readings and the answers given, folded."""
    checking = load_desk(case.desk).checking
    assert checking
    may, source, waiting = desk.may_ask(case.desk), partial(show_source, case), to_check(report.readings)
    rest = [one for one in report.readings if one.status != "to_check"]
    replies: list[Reply] = []
    if waiting:
        layout.section(f"Check {counted(len(waiting), 'reading')}")
        faint("Nothing rests on these until you confirm them. You will not be asked again.")
        replies += readings_form(f"waiting:{report.id}", waiting[:_AT_ONCE], checking.fields, source, may)
    with (fold := st.expander("All that was read", key=f"read:{case.desk}", on_change="rerun")):
        if fold.open:
            replies += readings_form(f"read:{report.id}", rest, checking.fields, source, may) if rest else []
            if may:
                replies += _addition(report, checking.fields)
                _answers_given(case, report)
    if replies:
        _recompute(partial(checks.check, shell.caller(), case, report, replies))


def readings_form(
    key: str, readings: Sequence[Reading], fields: Mapping[str, str], source: ShowSource, may: bool = True
) -> list[Reply]:
    """Once submitted: a reply for each that was answered or changed. Only "Confirm all" accepts the unanswered."""
    by_place: dict[object, list[Reading]] = {}
    for one in readings:
        by_place.setdefault(one.spot.page if one.spot and one.spot.page else one.where, []).append(one)
    rows = []
    with st.form(key, border=False, enter_to_submit=False):
        for group in sorted(by_place.values(), key=_turn):
            left, right = st.container(border=True).columns(2)
            with left:
                source(group)
            with right:
                rows += [_row(key, number, one, fields, may) for number, one in enumerate(group, 1)]
        with layout.row():
            asks = bool(to_check(readings))
            label = "Save my answers" if asks else "Save the changes"
            saved = st.form_submit_button(label, type="primary", disabled=not may)
            accepted = asks and st.form_submit_button("Confirm all", disabled=not may)
    replies = [reply for reply, answered in rows if reply and (accepted or (saved and answered))]
    if saved and asks and not replies:
        faint("Nothing is answered yet. Mark each reading that you have looked at, or confirm them all.")
    return replies


def waiting_cases(name: str) -> None:
    """For a desk's first tab: its saved reports in which something waits."""
    counts: dict[tuple[str, str], int] = {}
    for one in checks.readings(shell.caller()):
        if one.desk == name and one.report:
            counts[one.report, one.title] = counts.get((one.report, one.title), 0) + 1
    rows = [(Link(title, shell.report_address(name, id)), f"{count}") for (id, title), count in counts.items()]
    table(["Waits for you", "Readings to check"], rows)


def _turn(group: Sequence[Reading]) -> tuple[bool, int]:
    """What could change the verdict comes first, and then the pages in their order."""
    return not any(one.decisive for one in group), group[0].spot.page if group[0].spot else 0


def _row(form: str, number: int, reading: Reading, fields: Mapping[str, str], may: bool) -> tuple[Reply | None, bool]:
    """What accepting this row would say, and whether the person has touched it."""
    # A widget keeps its state by its key, so the key changes with what was read.
    key, waits = f"{form}:{reading.id}:{reading.field}:{reading.value}", reading.status == "to_check"
    status = badge("caution" if waits else "ok", STATUS_WORDS[reading.status])
    weight = badge("info", "could change the verdict") if reading.decisive else ""
    st.html(f'<b>{number}.</b> {status} {weight} <span class="p-faint">{escape(reading.doubt)}</span>')
    names = {reading.field: reading.label, **fields}
    with st.container(horizontal=True, vertical_alignment="center"):
        field = st.selectbox(
            "What it is", names, format_func=names.__getitem__, key=f"{key}:field", width=190,
            label_visibility="collapsed", disabled=not may,
        )  # fmt: skip
        box = st.text_area if len(reading.shown) > _LONG else st.text_input
        value = box(reading.label, reading.shown, key=f"{key}:value", label_visibility="collapsed", disabled=not may)
    choices = [RIGHT, NOT_THERE, LATER] if waits else [RIGHT, NOT_THERE]
    choice = st.radio(
        "Is it right?", choices, None if waits else 0, key=key, horizontal=True, label_visibility="collapsed",
        disabled=not may,
    )  # fmt: skip
    edited = (field, value) != (reading.field, reading.shown)
    if choice == LATER or (choice == RIGHT and not edited and not waits):
        return None, False
    reply = Reply(reading.id, value, None if field == reading.field else field, choice == NOT_THERE)
    return reply, edited or choice is not None


def _addition(report: Report, fields: Mapping[str, str]) -> list[Reply]:
    with st.form(f"add:{report.id}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        field = st.selectbox("Add what was missed", fields, None, fields.__getitem__)
        value = st.text_input("Its value")
        return [Reply(None, value, field)] if st.form_submit_button("Add") else []


def _answers_given(case: ReadCase, report: Report) -> None:
    me = shell.caller()
    for said in {one.reading.id: one for one in as_checked(me, case).confirmations}.values():
        with layout.row():
            faint(said.account())
            pressed = st.button("Take back", key=f"back:{said.reading.id}", type="tertiary", icon=":material/undo:")
        if pressed:
            _recompute(partial(checks.take_back, me, case, report, said.reading.id))


def _recompute(work: Callable[[], Answered]) -> None:
    """A refusal leaves the form as it was typed."""
    try:
        with st.spinner("Working it out again"):
            answered = work()
    except PrecedentError as error:
        shell.tell(error.on_a_page, "error")
        st.rerun()
    answers.replace(answered)
    shell.done(f"The verdict is now: {answered.report.verdict_words}.")
