"""The questions about a column that are asked once, and the answers that were given."""

import streamlit as st

from core.desks.metric.case.column_question import ColumnQuestion
from core.desks.metric.case.inquiry import Definition
from core.desks.metric.records import COLUMN_ANSWERS, COLUMN_KINDS, COLUMN_UNITS
from core.desks.metric.rules.totals import kind_question
from core.desks.metric.service.column_answers import explained_columns, forget_column, remember_column
from core.desks.metric.service.currencies import check_currencies
from core.desks.metric.service.typed_questions import Understood
from core.desks.metric.view.definition import forget_tables, remembered
from core.errors import BadInput
from core.evidence.wording import capital
from core.ui import desk, layout, shell
from core.ui.text import errors_shown, notice


def ask_about_columns(asked: Understood) -> None:
    me, metric = shell.caller(), asked.metric

    def on_currencies() -> ColumnQuestion | None:
        try:
            check_currencies(me, metric, asked.where)
        except BadInput as error:  # any other is told once the question is asked
            return error if isinstance(error, ColumnQuestion) else None
        return None

    if not desk.may_ask("metric"):
        return
    if not (question := kind_question(metric) or remembered(("currencies", repr(metric), asked.where), on_currencies)):
        return
    notice("warning", question.question)
    with errors_shown(), layout.row("bottom"):
        pressed = [one for one in question.answers if st.button(_said(one), key=f"column is:{one}")]
        if question.option == "currency":
            code = st.text_input("Or all converted to", placeholder="Such as USD", width=160).strip()
            pressed += [code] * st.button("Remember the currency", disabled=not code)
        if pressed:
            _remember(metric, question.column, pressed[0])


def columns_explained(metric: Definition) -> None:
    me = shell.caller()
    if not (desk.may_ask("metric") and (given := explained_columns(me, metric.table))):
        return
    with st.expander("Columns that were explained", icon=":material/view_column:"), errors_shown():
        by_label = {f"{one.column} ({one.about})": one for one in given}
        with layout.row("bottom"):
            said = by_label[st.selectbox("The column", sorted(by_label))]
            others = {"kind": COLUMN_KINDS, "unit": COLUMN_UNITS}.get(said.about, {})
            choices = list(dict.fromkeys([said.answer, *others]))
            answer = st.selectbox("It is", choices, 0, _said, shell.slot("column", said.natural_key(), said.answer))
            is_changed = st.button("Change the answer")
            is_forgotten = me.may("manager", "metric") and st.button("Forget the answer")
        if is_changed:
            _remember(metric, said.column, answer)
        if is_forgotten:
            forget_column(me, said)
            forget_tables()
            shell.done("That column will be asked about again.")


def _said(answer: str) -> str:
    return capital(COLUMN_ANSWERS.get(answer, f"money, all in {answer}"))


def _remember(metric: Definition, column: str, answer: str) -> None:
    said = remember_column(shell.caller(), metric.table, column, answer)
    forget_tables()
    shell.done(f"Remembered. {said.body.account()}")
