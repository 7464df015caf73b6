"""The guided tour. A stop is worked out once all is indexed, and again whenever the history has changed."""

from collections.abc import Callable, Mapping
from functools import partial
from html import escape
from typing import TypeVar

import streamlit as st

from core.engine import readings, tour
from core.engine.answers import as_checked, compare
from core.engine.cases import Case, ReadCase
from core.engine.contract import Headline, load_desk
from core.engine.demo import prepared_case, weeks_behind
from core.engine.memory_index import memory_status, start_memory
from core.engine.registry import DESKS, listing
from core.evidence.readings import to_check
from core.evidence.report import Report
from core.evidence.wording import counted
from core.ui import layout, shell
from core.ui.checking import readings_form
from core.ui.comparison import show_comparison
from core.ui.report import show_report
from core.ui.sources import show_source
from core.ui.status import indexing_progress
from core.ui.text import errors_shown, faint, notice

T = TypeVar("T")

_READING, _STORY = "reading", "story"
_STILL_RECENT = 2  # weeks that the demo's dates may lag before the tour says so
_TO_THE_TOP = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"


def guided() -> None:
    me = shell.caller()
    stops = {name: layout.desk_title(name) for name in me.require_any("analyst")}
    whole, asking = len(stops) == len(DESKS), tour.desk_that_asks(me)
    stops |= {_READING: "Asked once"} if asking else {}
    stops |= {_STORY: "One story, three desks"} if whole else {}
    last = st.query_params.get("stop") or st.session_state.get(_slot("stop"))  # after a reload, or a visit to a desk
    st.session_state.setdefault("tour_stop", last if last in stops else next(iter(stops)))
    st.pills("Stop", stops, required=True, format_func=stops.__getitem__, key="tour_stop", label_visibility="collapsed")
    stop = st.query_params["stop"] = st.session_state[_slot("stop")] = st.session_state["tour_stop"]
    _start_at_the_top(stop)
    onward = partial(_onward, stops, stop)
    with st.container(key=f"tour_{stop}"), errors_shown():
        if stop == _STORY:
            _story()
            onward()
        elif asking and stop == _READING:
            _asked_once(asking, onward)
        else:
            _say(listing(stop).tour)
            _both_answers(stop, _kept(f"{stop}:case", lambda: prepared_case(me, stop)), onward)
    if (weeks := weeks_behind(me)) > _STILL_RECENT:
        faint(f"This demo's dates are {counted(weeks, 'week')} old. Reset it on Home to bring them up to today.")


def _start_at_the_top(stop: str) -> None:
    """The browser runs the script again only when its text changes, which is at each new stop."""
    with st.container(key="tour_top"):
        st.html(f"<script>/* {stop} */ {_TO_THE_TOP}</script>", unsafe_allow_javascript=True)


def _onward(stops: Mapping[str, str], stop: str) -> None:
    with layout.row():
        if later := list(stops)[list(stops).index(stop) + 1 :]:
            onward = partial(st.session_state.update, tour_stop=later[0])
            st.button(f"Next: {stops[later[0]]}", type="primary", on_click=onward)
        else:
            st.page_link(shell.page("beliefs"), label="Next: what it has come to believe", icon=":material/psychology:")
            st.page_link(shell.page("proof"), label="Then: whether memory helps overall", icon=":material/fact_check:")
        if stop not in (_READING, _STORY):
            st.page_link(shell.page(stop), label=f"Open {stops[stop]}", icon=listing(stop).icon)


def _is_indexed() -> bool:
    status = memory_status(shell.caller())
    return status.phase == "ready" and not status.waiting


def _memory_is_ready() -> bool:
    """If it is not, the page says what it waits for, and goes on by itself."""
    if not (ready := _is_indexed()):
        _wait_for_memory()
        indexing_progress(say_when_done=False)
    return ready


@st.fragment(run_every="1s")
def _wait_for_memory() -> None:
    if _is_indexed():
        st.rerun()
    status = memory_status(me := shell.caller())
    if status.phase in ("stopped", "failed"):
        notice("warning", f"The tour needs memory, which is not running. {status.detail}")
        st.button("Start memory for the tour", on_click=start_memory, args=(me,))
    else:
        notice("info", "This stop opens by itself as soon as memory has indexed the demo.")


def _both_answers(
    step: str, case: Case, onward: layout.View = lambda: None, headline: Callable[[Report], Headline] | None = None
) -> None:
    if not _memory_is_ready():
        return
    me, headline = shell.caller(), headline or load_desk(case.desk).headline
    step = f"{step}:{tour.history_version(me)}"
    both = _kept(step, lambda: compare(me, case, model=False))
    _side_by_side({"Without memory": headline(both.off), "With memory": headline(both.on)})
    if both.on.memory.state == "unavailable":
        del st.session_state[_slot(step)]
        notice("warning", both.on.memory.note)
        st.button("Ask memory again", icon=":material/refresh:")
    onward()
    show_comparison(both, case, first="off")


def _asked_once(desk: str, onward: layout.View) -> None:
    _say("What is not read for sure is put to a person, once. Check the figure, and the same file is brought again.")
    if not _memory_is_ready():
        return
    me, checking = shell.caller(), load_desk(desk).checking
    first = _kept(f"{_READING}:{tour.history_version(me)}", lambda: tour.bring_to_check(me, desk, save=False))
    case = first.case
    assert checking and isinstance(case, ReadCase)
    said = as_checked(me, case).confirmations
    if waiting := to_check(first.report.readings):
        _side_by_side({"The first time": _questions(first.report, len(waiting))})
        if replies := readings_form("tour_reading", waiting, checking.fields, partial(show_source, case)):
            with errors_shown():
                readings.check(me, case, tour.bring_to_check(me, desk).report, replies)
                st.rerun()
        onward()
        return
    before = Headline(counted(len(said), "question"), "\n".join(one.account() for one in said))
    _side_by_side({"The first time": before, "The same file again": _questions(first.report, 0)})
    onward()
    if st.button("Take the answer back, to show this again", icon=":material/undo:"):
        readings.unconfirm(me, tour.bring_to_check(me, desk).report.id, [one.reading.id for one in said])
        st.rerun()
    show_report(first.report, case=case)


def _questions(report: Report, count: int) -> Headline:
    flag = next((claim.text for claim in report.claims if claim.tone == "flag"), "Nothing is flagged.")
    return Headline(counted(count, "question") if count else "No question", flag)


def _story() -> None:
    _say("A loader crashes on an empty batch. Three desks learn of it, and none of them knows the others.")
    start = st.empty()
    if _slot(_STORY) not in st.session_state and not (
        _memory_is_ready() and start.button("Run the service, and let it crash", type="primary")
    ):
        return
    start.empty()
    scenes = _kept(_STORY, lambda: tour.story(shell.caller()))
    ready = _memory_is_ready()
    for number, scene in enumerate(scenes, 1):
        if scene.case and not ready:
            break
        st.header(f"{number}. {scene.heading}", anchor=False)
        if scene.change:
            _side_by_side(scene.change)
        if scene.diff:
            st.code(scene.diff, language="diff")
        if scene.log:
            st.code("\n".join(scene.log), language=None, wrap_lines=True)
        if scene.case:
            _both_answers(f"{_STORY}:{number}", scene.case, headline=scene.headline)


def _say(words: str) -> None:
    st.html(f'<div class="p-tour-words">{escape(words)}</div>')


def _side_by_side(headlines: Mapping[str, Headline]) -> None:
    """In type that the back of a room can read. The second is the one to look at."""
    cards = "".join(
        f'<div class="p-box"><span>{escape(name)}</span><b>{escape(one.words)}</b>{escape(one.detail)}</div>'
        for name, one in headlines.items()
    )
    st.html(f'<div class="p-headlines">{cards}</div>')


def _kept(step: str, work: Callable[[], T]) -> T:
    if _slot(step) not in st.session_state:
        with st.spinner("Working it out"):
            st.session_state[_slot(step)] = work()
    done: T = st.session_state[_slot(step)]
    return done


def _slot(step: str) -> str:
    return shell.slot("tour", step)
