"""The measured posts, and the forms that log, update and correct one."""

import streamlit as st

from core.desks.post.case import Brief
from core.desks.post.records.networks import titles
from core.desks.post.records.posts import FIGURES, Post
from core.desks.post.service import lessons, measurements
from core.desks.post.service.lessons import PostLine
from core.desks.post.service.measurements import Measured
from core.errors import BadInput
from core.evidence.clock import today
from core.evidence.records import Record
from core.evidence.report import Report
from core.evidence.wording import counted
from core.ui import desk, layout, shell
from core.ui.text import errors_shown, faint, notice, words_of

FORMATS = ["photo", "carousel", "reel", "video", "short", "story", "text", "link"]
_FIGURES = ("reach", "views", "impressions", "likes", "comments", "shares", "saves", "clicks", "follows")
_OFFERED = 500  # the latest posts, in the list of those to correct


def network_picker(key: str) -> str:
    """It keeps to the brand's usual network, which an import may change, until another is chosen."""
    usual, networks = lessons.usual_network(shell.caller()), titles()
    key, offered = shell.slot(key), shell.slot(key, "offered")
    before = st.session_state.get(offered)
    if key not in st.session_state or (usual != before and st.session_state[key] == before):
        st.session_state[key] = usual
    st.session_state[offered] = usual
    return st.selectbox(
        "Network",
        list(networks),
        format_func=networks.__getitem__,
        key=key,
        persist_state="session",
        width=200,
    )


def results() -> None:
    me = shell.caller()
    lines = lessons.posts(me)
    if desk.may_ask("post"):
        _ask_if_paid([line for line in lines if line.maybe_paid])
    if lines:
        rows = [_row(line) for line in lines]
        used = [
            name
            for name in dict.fromkeys(name for row in rows for name in row)
            if any(row.get(name) not in (None, "") for row in rows)
        ]
        st.dataframe(
            rows,
            column_order=used,
            hide_index=True,
            placeholder="",
            column_config={"Text": st.column_config.Column(width="medium")},
        )
    else:
        faint("No post is measured yet.")
    if not desk.may_ask("post"):
        return
    st.page_link(
        shell.page("import"), label="Import an export", icon=":material/upload_file:", query_params={"kind": "posts"}
    )
    with st.expander("Log a post by hand", icon=":material/add:"):
        platform = network_picker("log_network")
        with st.form(shell.slot("measured", len(lines)), border=False), errors_shown():  # a saved post empties it
            if entry := _measured(""):
                _recorded(measurements.log(me, entry.model_copy(update={"platform": platform})))
    if lines:
        with st.expander("Update, correct or remove a post", icon=":material/edit:"):
            _correction(lines[:_OFFERED], "results")


def what_happened(case: Brief, report: Report) -> None:
    if not desk.what_happened(report):
        return
    place = st.container()
    if recorded := [line for line in lessons.posts(shell.caller()) if line.post.report == report.id]:
        with place.container(border=True):
            faint("This is on record as what went out. Update its figures as they grow.")
            _correction(recorded, report.id)
        place = st.expander("Another post followed this plan", icon=":material/add:")
    with place, st.form(f"happened:{report.id}:{len(recorded)}", border=not recorded), errors_shown():
        faint("A draft becomes precedent only once it was posted and measured. Enter the text as it went out.")
        if entry := _measured(case.draft or ""):
            _recorded(measurements.record(shell.caller(), report.id, entry))


def _row(line: PostLine) -> dict[str, object]:
    post = line.post
    return {
        "Posted": line.posted,
        "Network": post.platform,
        "Format": post.format,
        "Topic": line.topic,
        "Text": post.text,
        **{words_of(name): getattr(post, name) for name in FIGURES},
        **post.other,
        "State": "reply" if post.is_reply else "provisional" if line.provisional else "paid" if post.paid else None,
        "Note": post.note,
    }


def _measured(text: str) -> Measured | None:
    """The fields of a measured post and their button. None until that is pressed."""
    text = st.text_area("The text that was posted", text, height=80)
    cells = [*st.columns(2), *st.columns(2)]
    day = cells[0].date_input("Posted on", None, max_value=today())
    at = cells[1].time_input("At", None)
    format = cells[2].selectbox("Format", FORMATS, None, accept_new_options=True)
    measured = cells[3].date_input("Measured on", today(), max_value=today())
    counts = _figures(None)
    note = st.text_input("What the audience said or asked")
    link = st.text_input("Link", help="With it, a later export is sure to update this post.")
    paid = st.checkbox("It was promoted with money")
    if not st.form_submit_button("Record", type="primary"):
        return None
    if not day:
        raise BadInput("Say on which day it was posted.")
    if not counts:
        raise BadInput("Give at least one figure, such as reach or views.")
    return Measured(
        at=f"{day} {at:%H:%M}" if at else str(day),
        text=text,
        format=format,
        counts=counts,
        paid=paid,
        measured_at=str(measured),
        note=note or None,
        link=link or None,
    )


def _ask_if_paid(unsure: list[PostLine]) -> None:
    if not unsure:
        return
    line, waiting = unsure[0], counted(len(unsure), "post")
    notice(
        "warning", f"Was this promoted with money? It is left out of the estimates until you say ({waiting} in all)."
    )
    faint(line.post.account())
    with layout.row(), errors_shown():
        for paid, label in ((True, "It was promoted"), (False, "It was not")):
            if st.button(label, key=f"paid:{line.key}:{paid}"):
                _recorded(measurements.update(shell.caller(), line.key, Measured(paid=paid)))


def _correction(lines: list[PostLine], place: str) -> None:
    """`place` tells this form from the same post's on another tab."""
    named = {line.key: line for line in lines}
    titled = {key: f"{line.posted} {line.post.text[:70] or key}" for key, line in named.items()}
    key = st.selectbox("Post", named, format_func=titled.__getitem__, key=shell.slot("post to correct", place))
    line = named[key]
    with st.form(f"correct:{place}:{key}", border=False), errors_shown():
        left, right = st.columns(2)
        typed = {
            "text": st.text_area("Text", line.post.text),
            "at": left.text_input("Posted", line.posted, help="Year first, as in 2026-03-14 09:00."),
            "topic": left.text_input("Topic", line.topic or ""),
            "format": right.text_input("Format", line.post.format or ""),
        }
        counts = _figures(line.post)
        typed["note"] = st.text_input("Note", line.post.note)
        paid = st.checkbox("It was promoted with money", bool(line.post.paid))
        reply = st.checkbox("It is a reply, and not a post", line.post.is_reply)
        with layout.row():
            saved, removed = (
                st.form_submit_button("Save the correction", type="primary"),
                st.form_submit_button("Remove the post"),
            )
        if removed:
            measurements.remove(shell.caller(), key)
            shell.done("The post is removed, and counts no more. It can be restored among the retracted records.")
        if saved:
            before = {
                "text": line.post.text,
                "at": line.posted,
                "topic": line.topic,
                "format": line.post.format,
                "note": line.post.note,
            }
            changed = {name: words for name, words in typed.items() if words != (before[name] or "")}
            marks = {"paid": (paid, bool(line.post.paid)), "reply": (reply, line.post.is_reply)}
            entry = {**changed, "counts": counts} | {name: now for name, (now, was) in marks.items() if now != was}
            _recorded(measurements.update(shell.caller(), key, Measured.model_validate(entry)))


def _figures(post: Post | None) -> dict[str, int]:
    """Those that were entered or changed."""
    known = {name: int(value) for name, value in post.counts.items()} if post else {}
    cells = layout.grid(_FIGURES, 3)
    typed = {
        name: cell.number_input(name.capitalize(), min(known.get(name, 0), 0), value=known.get(name), step=1)
        for cell, name in cells
    }
    return {name: value for name, value in typed.items() if value is not None and value != known.get(name)}


def _recorded(record: Record[Post]) -> None:
    shell.done(f"Recorded as {record.key}. {record.body.account()}")
