"""The question. Typing fills in the controls, and the controls are what is asked."""

from dataclasses import replace
from functools import partial

import streamlit as st

from core.desks.metric.case.inquiry import Definition, Inquiry
from core.desks.metric.reading.questions import Measured, Unclear
from core.desks.metric.reading.questions.measures import measurable
from core.desks.metric.reading.questions.time_parser import FISCAL_YEAR
from core.desks.metric.service import inquiries
from core.desks.metric.service.demo import EXAMPLES, example_case, example_question
from core.desks.metric.service.meanings import explained_words, forget_word, meanings, remember_word
from core.desks.metric.service.typed_questions import Understood, measuring, understand
from core.desks.metric.view.checks import as_they_run, watched
from core.desks.metric.view.columns import ask_about_columns, columns_explained
from core.desks.metric.view.definition import choose_metric, remembered
from core.errors import BadInput
from core.ui import answers, desk, layout, shell
from core.ui.text import errors_shown, faint, notice

_BASELINES = {
    "previous": "The previous period",
    "last-year": "The same period last year",
    "forecast": "The forecast column",
}
_WEEKS, _MONTHS = 60, 24  # those offered: enough to reach the same one last year


def intake() -> None:
    me, metric = shell.caller(), choose_metric()
    _clear_an_answer_about_another(metric)
    like = example_question(me, next(iter(EXAMPLES)))
    question = st.text_input("The question", key="metric_question", persist_state="session", placeholder=like).strip()
    typed = _typed(metric, question) if metric else None
    asked = _controls(typed, question) if typed else None
    if asked:
        ask_about_columns(asked)
    if metric:
        _explained(metric)
        columns_explained(metric)
    pressed = desk.buttons("metric", "Investigate", EXAMPLES)
    inquire = partial(inquiries.inquire, me, keep=bool(pressed and pressed.save))

    def read(example: str | None) -> Inquiry | None:
        if example:
            return example_case(me, example, keep=bool(pressed and pressed.save))
        if metric and not asked:
            raise BadInput("The question is not clear yet. Settle what is asked above, or reword it.")
        if asked and (asked.period or asked.baseline or asked.metric.expected):
            return inquire(asked.metric, question=question, understood=asked)
        return None

    if pressed:
        missing = "Type a question, or pick a period." if metric else "Choose a table or a saved metric first."
        answers.submit(pressed, read, missing, watched())
    as_they_run()


def _clear_an_answer_about_another(metric: Definition | None) -> None:
    """Once another metric is chosen. Saving one, which only gives it a name, keeps its answer."""
    slot, chosen = shell.slot("metric in the controls"), metric and _identity(metric)
    if st.session_state.get(slot) not in (None, chosen):
        answers.forget("metric")
    st.session_state[slot] = chosen


def _identity(metric: Definition) -> tuple[object, ...]:
    return metric.table.name, metric.formula, metric.where


def is_of_the_chosen_table(case: Inquiry) -> bool:
    """An example, or a report that was opened by its address, may be of another."""
    chosen = st.session_state.get(shell.slot("metric in the controls"))
    return not chosen or chosen[0] == case.metric.table.name


def _typed(metric: Definition, question: str) -> Understood | None:
    """None while something in it is open."""
    me = shell.caller()

    def attempt() -> Understood | BadInput:
        try:
            return understand(me, metric, question)
        except BadInput as error:
            return error

    if not question:
        return Understood(metric)
    with errors_shown():
        found = remembered(("question", repr(metric), question, repr(meanings(me, metric))), attempt)
        if isinstance(found, Understood):
            return found
        if not isinstance(found, Unclear):
            raise found
        _ask_about(found, metric)
    return None


def _ask_about(unclear: Unclear, metric: Definition) -> None:
    notice("warning", unclear.question)
    hint = "Choose, or type a column, a value or a period"
    with layout.row("bottom"):
        meaning = st.selectbox(
            "It means", unclear.choices, None, key=f"means:{unclear.word}", accept_new_options=True, placeholder=hint
        )
        is_told = st.button("Remember that", disabled=not meaning)
        is_idle = unclear.word != FISCAL_YEAR and st.button("It does not matter")
    if is_told or is_idle:
        remember_word(shell.caller(), metric, unclear.word, (meaning or "") if is_told else "")
        st.rerun()


def _explained(metric: Definition) -> None:
    """Whoever may explain a word may change its meaning. To retract a record is a manager's."""
    me = shell.caller()
    if not (desk.may_ask("metric") and (words := explained_words(me, metric))):
        return
    with st.expander("Words that were explained", icon=":material/dictionary:"), errors_shown():
        by_word = {one.word: one for one in words}
        with layout.row("bottom"):
            word = by_word[st.selectbox("The word", sorted(by_word))]
            key = shell.slot("meaning", word.natural_key(), word.meaning)
            meaning = st.text_input("Its meaning", word.meaning, key=key, placeholder="It does not matter")
            is_changed = st.button("Change it")
            is_forgotten = me.may("manager", "metric") and st.button("Forget it")
        if is_changed:
            remember_word(me, metric, word.word, meaning)
            shell.done("The meaning is changed.")
        if is_forgotten:
            forget_word(me, word)
            shell.done("That word will be asked about again.")


def _controls(typed: Understood, question: str) -> Understood | None:
    """Each new reading has controls of its own, so that no earlier pick outlives it."""
    metric = typed.metric
    key = partial(shell.slot, "asked as", question, metric.title, metric.table.name, typed.period, typed.where)
    places = st.columns(4)
    columns = [name for name in measurable(metric.table.columns, metric.date) if name != metric.value]
    title = places[0].selectbox("Measured", list(dict.fromkeys([metric.title, *columns])), key=key("metric"))
    period = places[1].selectbox(
        "Period", list(dict.fromkeys(filter(None, [typed.period, *_periods(metric)]))), 0 if typed.period else None,
        key=key("period"), accept_new_options=True, placeholder="Choose, or type 2026-03",
    )  # fmt: skip
    baseline = places[2].selectbox(
        "Against", list(dict.fromkeys(filter(None, [typed.baseline, *_BASELINES]))), 0 if typed.baseline else None,
        lambda name: _BASELINES.get(name, name), key("baseline"), accept_new_options=True,
        placeholder=_BASELINES["previous"],
    )  # fmt: skip
    conditions = " & ".join(typed.where)
    where = places[3].text_input("Only where", conditions, key=key("where"), placeholder="All rows")
    if typed.remarks:
        faint(" ".join(typed.remarks))
    with errors_shown():
        if title != metric.title:
            other = partial(measuring, shell.caller(), metric, Measured(title))
            metric = remembered(("measuring", repr(metric), title), other)
        asked = replace(
            typed, metric=metric, period=period or "", baseline=baseline or "",
            where=typed.where if where == conditions else (where,),
        )  # fmt: skip
        # What was said of the typed question does not hold for another.
        return asked if asked == typed else Understood(metric, asked.period, asked.baseline, asked.where)
    return None


def _periods(metric: Definition) -> list[str]:
    if not metric.date:
        return []

    def find() -> list[str]:
        found: list[str] = []
        with errors_shown():
            found += inquiries.periods(shell.caller(), metric, "week", count=_WEEKS)
            found += inquiries.periods(shell.caller(), metric, "month", count=_MONTHS)
        return found

    return remembered(("periods", repr(metric.table), metric.date, metric.week_starts), find)
