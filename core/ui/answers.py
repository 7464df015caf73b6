"""A desk's running answer: the computed report first, then the model's part, and a saved report by its address."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import NoReturn, TypeVar

import streamlit as st

from core.engine import answers
from core.engine.answers import Answered
from core.engine.cases import Case
from core.engine.exports import as_it_stands
from core.errors import BadInput
from core.evidence.comparison import Comparison
from core.evidence.report import Report
from core.ui import desk, layout, shell
from core.ui.background import finished, in_background
from core.ui.comparison import show_comparison
from core.ui.report import earlier_reports, show_report
from core.ui.text import errors_shown, notice

C = TypeVar("C", bound=Case)
Answer = Callable[..., Report]  # the engine's `answer`, or a desk's own call around it
Result = Report | Comparison


@dataclass
class Asked:
    case: Case
    first: Future[Result]
    rest: Future[Answered] | None = None  # what replaces the first answer, if anything does
    meanwhile: str = ""
    announced: bool = False  # whether the page's address names it yet

    @property
    def outcome(self) -> Result | BaseException:
        """Of the first answer, which it waits for."""
        return self.first.exception() or self.first.result()


def submit(
    pressed: desk.Pressed,
    read: Callable[[str | None], Case | None],
    missing: str,
    answer: Answer = answers.answer,
) -> None:
    """`read` is given the example that was pressed, if any. Where it finds no case, Compare takes the last one."""
    with errors_shown():
        last = forget(pressed.desk)
        with st.spinner("Reading the case"):
            case = read(pressed.example) or (last if pressed.compare else None)
        if case is None:
            raise BadInput(missing)
        ask(case, compare=pressed.compare, save=pressed.save, answer=answer)


def ask(
    case: Case,
    *,
    compare: bool = False,
    save: bool = True,
    memory: bool | None = None,
    answer: Answer = answers.answer,
) -> None:
    """Memory is as the page's switch has it, unless it is given."""
    me = shell.caller()
    if compare:
        start(case, partial(answers.compare, me, case))
        return
    memory = desk.memory_is_on(case.desk) if memory is None else memory
    _add_model(start(case, partial(answer, me, case, memory=memory, model=False, save=save)))


def replace(answered: Answered) -> None:
    """Show a report that was worked out again."""
    _add_model(start(answered.case, lambda: answered.report))


def again(case: Case, report: Report, answer: Answer = answers.answer) -> NoReturn:
    """Ask about a changed case in the way that this report was asked for."""
    ask(case, save=report.saved, memory=report.memory.state != "off", answer=answer)
    st.rerun()


def start(
    case: Case,
    first: Callable[[], Result],
    then: Callable[[Report], Report] | None = None,
    meanwhile: str = "The model is adding its reading.",
) -> Asked:
    """Show what `first` gives, and replace it by what `then` makes of that report."""
    asked = st.session_state[_slot(case.desk)] = Asked(case, in_background(first), meanwhile=meanwhile)
    if then:
        _follow(asked, lambda report: Answered(case, then(report)))
    return asked


def _add_model(asked: Asked) -> None:
    me = shell.caller()
    if me.services.model:
        progress = partial(setattr, asked, "meanwhile")
        _follow(asked, lambda report: answers.with_model(me, asked.case, report, progress))


def _follow(asked: Asked, then: Callable[[Report], Answered]) -> None:
    def rest() -> Answered:
        report = asked.first.result()
        assert isinstance(report, Report)
        return then(report)

    asked.rest = in_background(rest)


def is_open(name: str) -> bool:
    return _slot(name) in st.session_state or "report" in st.query_params


def is_working(name: str) -> bool:
    asked: Asked | None = st.session_state.get(_slot(name))
    return bool(asked and not asked.first.done())


def is_comparing(name: str) -> bool:
    asked: Asked | None = st.session_state.get(_slot(name))
    return bool(asked and asked.first.done() and isinstance(asked.outcome, Comparison))


def forget(name: str) -> Case | None:
    """Take the last answer off the page, so that it cannot pass for the next case's. Returns its case."""
    st.query_params.pop("report", None)
    asked: Asked | None = st.session_state.pop(_slot(name), None)
    return asked.case if asked else None


def current(kind: type[C]) -> tuple[C, Report] | None:
    """The case and the report to show now. A comparison, or a failure, is shown here and gives None."""
    with errors_shown():
        if not (asked := _asked(kind.desk)):
            return None
        with st.spinner("Working it out"):
            _name_in_address(asked.outcome)
        asked.announced = True
        result = asked.first.result()
        with st.container():
            if asked.rest and asked.rest.done():
                with errors_shown():
                    asked.case, result = asked.rest.result().case, asked.rest.result().report
            elif asked.rest:
                _await_rest(asked)
        if isinstance(result, Comparison):
            show_comparison(result, asked.case)
        elif isinstance(asked.case, kind):
            report = as_it_stands(shell.caller(), result)
            if report.evidence == result.evidence:
                return asked.case, report
            case = answers.report(shell.caller(), report.id).case  # it has lost words to an erase
            assert isinstance(case, kind)
            return case, report
    return None


def case_tab(kind: type[C], intake: layout.View, show: Callable[[C, Report], None]) -> layout.View:
    """A desk's first tab: the way in, then the answer. A viewer has no way in, and gets the latest reports."""

    def view() -> None:
        if may_ask := desk.may_ask(kind.desk):
            intake()
        if answered := current(kind):
            show(*answered)
        elif not may_ask:
            earlier_reports(kind.desk, latest=True)

    return view


def show_answer(
    case: Case,
    report: Report,
    after: Mapping[str, layout.View],
    answer: Answer = answers.answer,
) -> None:
    """The report, with an offer to ask about `case` again if memory was unavailable."""
    show_report(report, after, partial(again, case, report, answer) if desk.may_ask(report.desk) else None, case)


def _slot(name: str) -> str:
    return shell.slot("asked", name)


def _asked(name: str) -> Asked | None:
    """What was last asked here, unless the address names another report."""
    asked: Asked | None = st.session_state.get(_slot(name))
    wanted = st.query_params.get("report")
    if not wanted or (asked and not asked.announced):
        return asked
    if asked and _saved_id(asked.outcome) == wanted:
        return asked
    saved = answers.report(shell.caller(), wanted)
    if saved.report.desk != name:
        raise BadInput(f"{wanted} is a report of another desk: {layout.desk_title(saved.report.desk)}.")
    asked = st.session_state[_slot(name)] = Asked(saved.case, finished(saved.report))
    return asked


def _saved_id(result: Result | BaseException) -> str | None:
    return result.id if isinstance(result, Report) and result.saved else None


def _name_in_address(result: Result | BaseException) -> None:
    if not (saved := _saved_id(result)):
        st.query_params.pop("report", None)
    elif st.query_params.get("report") != saved:
        st.query_params["report"] = saved


@st.fragment(run_every="1s")
def _await_rest(asked: Asked) -> None:
    if asked.rest and asked.rest.done():
        st.rerun()
    notice("info", f"This is the computed report. {asked.meanwhile}")
