"""Checking one postmortem: its text beside what was read from it."""

from collections.abc import Callable
from datetime import date
from typing import get_args

import streamlit as st

from core.desks.incident.reading import outline
from core.desks.incident.reading.actions import STEP_LENGTH
from core.desks.incident.reading.topics import BRIEF
from core.desks.incident.records import RESULT_WORDS, Action, Quote, Result, Story
from core.desks.incident.rules.outcomes import Correction
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.signature import current
from core.desks.incident.service import postmortems
from core.evidence.readings import STATUS_WORDS
from core.evidence.records import Record
from core.ui import desk, shell
from core.ui.text import errors_shown, faint

_HEIGHT, _SHORT = 760, 1200  # pixels, and the characters that fit in them
_MOST_SENTENCES = 400  # that can be selected; each is a widget
_NO_STEP = "not a step"


@st.fragment
def check_postmortem(record: Record[Postmortem], place: str, then: Callable[[], object] = lambda: None) -> None:
    """`place` tells this form from the same postmortem's on another tab. `then` follows a save."""
    past, key = current(record.body), f"{place}:{record.key}:{record.revision}"
    left, right = st.columns(2)
    with left:
        faint("Select a sentence to make it a step.")
        with st.container(height=_HEIGHT if len(past.text) > _SHORT else "content", border=True, gap="xsmall"):
            chosen = _sentences(past, key)
    with right:
        correction = _parts(past, key)
        _steps(correction, [*past.actions, *chosen], key)
        with errors_shown():
            if st.button("Save as checked", type="primary", key=f"{key}:save", disabled=not desk.may_ask("incident")):
                saved = postmortems.correct(shell.caller(), record.key, correction)
                then()
                shell.done("Nothing was changed." if saved.revision == record.revision else f"Checked {record.key}.")


def _sentences(past: Story, key: str) -> list[Action]:
    if not past.text:
        faint("The full text is not on record. These are the passages that were kept.")
    kept = [*past.symptoms, past.cause, *(action.quote for action in past.actions)]
    passages = [p for p in outline.of_text(past.text or "\n\n".join(dict.fromkeys(kept))) if p.text.strip()]
    chosen, number = [], 0
    for passage in passages:
        if passage.code or passage.topic in BRIEF or number > _MOST_SENTENCES:
            faint(passage.text)
            continue
        for sentence in outline.sentences(": ".join(filter(None, (passage.text, passage.result)))):
            number += 1
            with st.container(horizontal=True, wrap=False):
                if st.checkbox(f"Sentence {number}", key=f"{key}:s{number}", label_visibility="collapsed"):
                    words = sentence[timed.end() :] if (timed := outline.TIME.match(sentence)) else sentence
                    where = passage.where if past.text else ""
                    chosen.append(Action(text=words[:STEP_LENGTH], quote=sentence, where=where, status="to_check"))
                st.text(sentence, width="stretch")
    return chosen


def _parts(past: Story, key: str) -> Correction:
    def label(words: str, part: str) -> str:
        return f"{words} (to check)" if part in past.to_check else words

    def text(words: str, part: str) -> str:
        return st.text_input(label(words, part), getattr(past, part), key=f"{key}:{part}") or ""

    def lines(words: str, part: str) -> list[str]:
        return st.text_area(label(words, part), "\n".join(getattr(past, part)), 68, key=f"{key}:{part}").splitlines()

    with st.container(horizontal=True):
        day = st.date_input(label("Date", "date"), past.date, min_value=date(1900, 1, 1), key=f"{key}:date")
        correction = Correction(date=day, service=text("Service", "service"), checked=True)
    correction.trigger = text("Trigger", "trigger")
    correction.cause = st.text_area(label("Cause", "cause"), past.cause, key=f"{key}:cause")
    correction.signature = lines("Signature: log lines that show this cause and no other", "stated_signature")
    if marks := [mark.text for mark in past.signature if not mark.sure or mark.kind == "frame"]:
        faint(f"From its logs, it is known by: {'; '.join(marks[:3])}. Lines that you give replace those lines.")
    people = st.text_input(label("People, who fixed it first", "people"), ", ".join(past.people), key=f"{key}:people")
    correction.people = people.split(",")
    with st.expander("Title, symptoms, logs and ties"):
        correction.title = text("Title", "title")
        correction.symptoms = lines("Symptoms", "symptoms")
        correction.logs = lines("Log lines", "logs")
        repeats = text("Repeats the incident with the key", "repeats")
        correction.repeats = None if repeats == past.repeats else repeats
        correction.pipeline = st.checkbox("The service is a data pipeline", past.pipeline, key=f"{key}:pipeline")
    return correction


def _steps(correction: Correction, actions: list[Action], key: str) -> None:
    results, correction.actions = {RESULT_WORDS[result]: result for result in get_args(Result)}, []
    faint("Word each step as an instruction, and say what came of it.")
    for number, action in enumerate([*actions, Action(text="")], 1):
        own = f"{key}:{action.where}:{action.text}:{actions[: number - 1].count(action)}:{action.result}"
        with st.container(horizontal=True):
            text = st.text_area(
                f"Step {number}",
                action.text,
                height="content",
                key=f"{own}:text",
                placeholder="Another step",
                label_visibility="collapsed",
            )
            said = st.selectbox(
                f"Result {number}", [*results, _NO_STEP], list(results.values()).index(action.result),
                key=f"{own}:result", width=200, label_visibility="collapsed",
            )  # fmt: skip
        if action.text:
            faint(f"{STATUS_WORDS[action.status]}, {action.where}" + (f": “{action.quote}”" if action.quote else ""))
        if said != _NO_STEP and text.strip():
            correction.actions.append((text, results[said]))
            correction.sources |= {text: Quote(text=action.quote, where=action.where)} if action.quote else {}
