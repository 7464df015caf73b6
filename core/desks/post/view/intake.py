"""The way in: the jobs as controls, and a typed question that fills them. With a model, that is a conversation."""

from datetime import date
from typing import Any, get_args

import streamlit as st

from core.desks.post.case import Brief
from core.desks.post.details import PostDetails
from core.desks.post.records.jobs import EACH_NETWORK, JOBS, TRAITS, Job, JobKind
from core.desks.post.records.levels import DAYS, PARTS
from core.desks.post.records.measures import Measure
from core.desks.post.service import briefs, lessons
from core.desks.post.view.results import FORMATS, network_picker
from core.errors import BadInput
from core.evidence.report import Report
from core.intake.validation import validated
from core.ui import answers, desk, layout, shell
from core.ui.text import errors_shown

Turn = tuple[Brief, Report]

_EXAMPLES = {
    "A new coffee": "Write a post for our new coffee",
    "Ask why": "Why do my discount posts get so little reach?",
    "Ask when": "When should I post?",
}
_ACTIONS: dict[JobKind, str] = {
    "plan": "Plan it", "check": "Check it", "compare": "Compare them", "top": "Rank them", "trend": "Show the trend",
    "report": "Add it up",
}  # fmt: skip
_TURNS_KEPT = 30


def turns(memory: bool) -> list[Turn]:
    """Memory on and off each keep their own."""
    kept: list[Turn] = st.session_state.setdefault(shell.slot("conversation", memory), [])
    return kept


def keep(case: Brief, report: Report) -> None:
    kept = turns(report.memory.state != "off")
    kept[:] = [*(turn for turn in kept if turn[1].id != report.id), (case, report)][-_TURNS_KEPT:]
    job, shown = PostDetails.of(report).job, shell.slot("job shown")
    if job and st.session_state.get(shown) != (report.id, job, case.platform):
        st.session_state[shown], st.session_state[shell.slot("job to show")] = (
            (report.id, job, case.platform),
            (case, job),
        )
        st.rerun()  # the controls stand above the answer, and are drawn already


def choices() -> str:
    """Returns the network."""
    if filling := st.session_state.pop(shell.slot("job to show"), None):
        _fill(*filling)
    with layout.row("bottom"):
        platform = network_picker("post_network")
        if desk.may_ask("post"):
            desk.memory_switch("post")
            if st.button("Start afresh", type="tertiary", icon=":material/refresh:"):
                turns(desk.memory_is_on("post")).clear()
                answers.forget("post")
    return platform


def intake(platform: str) -> None:
    talks = shell.caller().services.model is not None
    sent = shell.slot("messages sent")  # in the form's key: a message that is refused stays, and one that is sent goes
    with st.form(shell.slot("message", st.session_state.get(sent, 0)), border=False):
        hint = "Three captions for our new coffee, then: shorter" if talks else "Top 5 posts by likes last month"
        with layout.row("bottom"):
            text = st.text_input("Your message" if talks else "Type a question, or use the controls", placeholder=hint)
            send = st.form_submit_button("Send" if talks else "Ask")
            compare = st.form_submit_button("Compare", help=desk.COMPARE_HELP)
        if example := desk.example_buttons(_EXAMPLES, st.form_submit_button):
            text = _EXAMPLES[example]
    with errors_shown():
        case = _controls(platform)
        said = turns(desk.memory_is_on("post"))
        if compare and said and not text.strip():
            case = said[-1][0].model_copy(update={"earlier": (), "last_caption": ""})
        elif send or compare or example:
            case = briefs.brief(text, briefs.named_network(text) or platform)
        if case:
            answers.forget("post")
            answers.ask(briefs.continued(case, *said[-1]) if said and not compare else case, compare=compare)
            if text and (send or compare):
                st.session_state[sent] = st.session_state.get(sent, 0) + 1
                st.rerun()


def _key(name: str) -> str:
    return shell.slot("job", name)


def _fill(case: Brief, job: Job) -> None:
    """The controls show how a question was read. One that was not understood opens the nearest job."""
    st.session_state[shell.slot("post_network")] = case.platform
    kind = job.kind if job.kind in JOBS else next(iter(job.nearest), None)
    values: dict[str, Any] = {
        name: getattr(job, name) for name in ("about", "format", "event", "measure", "worst", "count", "by")
    }
    values |= {"kind": kind, "sides": [] if kind == "report" else list(job.sides), "draft": case.draft or ""}
    values["all networks"] = EACH_NETWORK in job.sides
    for name, period in (("period", job.period), ("against", job.against)):
        values[name] = (period.first, period.last) if period else ()
    st.session_state.update({_key(name): value for name, value in values.items()})


def _controls(platform: str) -> Brief | None:
    st.session_state.setdefault(_key("kind"), "plan")
    kind = st.segmented_control(
        "Job", JOBS, format_func=JOBS.__getitem__, key=_key("kind"), label_visibility="collapsed", wrap=True
    )
    if not kind:
        return None
    with st.form(_key("form")):
        draft = st.text_area("Your draft", key=_key("draft")) if kind == "check" else None
        with layout.row("bottom"):
            fields = _of_a_post(kind) if kind in ("plan", "check") else _of_results(kind, platform)
        if not st.form_submit_button(_ACTIONS[kind], type="primary"):
            return None
    if kind == "compare" and not (fields["sides"] or fields["period"]):
        raise BadInput("Choose what to compare, or a period.")
    at = fields.pop("at", None)
    job = validated(Job, fields | {"kind": kind})
    return briefs.brief("", platform, draft, format=job.format, at=at and f"{at:%Y-%m-%d %H:%M}", job=job)


def _of_a_post(kind: JobKind) -> dict[str, Any]:
    formats = dict.fromkeys(filter(None, [*FORMATS, st.session_state.get(_key("format"))]))
    about = st.text_input("What it is about", key=_key("about"), width=240) if kind == "plan" else ""
    fields = {
        "about": about,
        "format": st.selectbox("Format", formats, None, key=_key("format"), placeholder="Any", width=130),
    }
    if kind == "check":
        return fields | {"at": st.datetime_input("To go out at", None, key=_key("at"), width=220)}
    period = _period("When to post", "period")
    return fields | {
        "period": period,
        "event": st.date_input("The day it announces", None, key=_key("event"), width=160),
    }


def _of_results(kind: JobKind, platform: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if kind != "report":
        effects = lessons.learned(shell.caller(), platform).effects if desk.memory_is_on("post") else []
        levels = [
            *st.session_state.get(_key("sides"), []),
            *(e.level for e in effects if e.factor in ("format", "topic")),
        ]
        options = dict.fromkeys(
            [*levels, *(TRAITS if kind == "compare" else ()), "weekend", "weekday", *DAYS, *PARTS, "paid"]
        )
        label = "What to compare" if kind == "compare" else "Only these posts"
        fields["sides"] = st.multiselect(label, options, key=_key("sides"), accept_new_options=True, width=260)
    fields["measure"] = st.selectbox(
        "Measure", get_args(Measure), None, key=_key("measure"), placeholder="The usual", width=180
    )
    fields["period"] = _period("Period", "period")
    if kind == "compare":
        fields["against"] = _period("Against the period", "against")
    if kind == "report" and st.checkbox("All networks", key=_key("all networks")):
        fields["sides"] = [EACH_NETWORK]
    if kind == "top":
        st.session_state.setdefault(_key("count"), 5)
        fields["count"] = st.number_input("How many", 1, 50, key=_key("count"), width=120)
        fields["worst"] = st.checkbox("The worst", key=_key("worst"))
    if kind == "trend":
        fields["by"] = st.selectbox("By", ["week", "month"], None, key=_key("by"), placeholder="Either", width=130)
    return fields


def _period(label: str, name: str) -> dict[str, date] | None:
    days = st.date_input(label, [], key=_key(name), width=260, min_value=date(2000, 1, 1))
    return {"first": days[0], "last": days[-1]} if days else None
