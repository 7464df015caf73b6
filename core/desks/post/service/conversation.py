"""In a conversation, the model's tools are the desk's jobs, which code carries out."""

import json
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field

from core.desks.post.case import Brief
from core.desks.post.reading.request import READOUT, read_job
from core.desks.post.records.jobs import EACH_NETWORK, TRAITS, Job, JobKind
from core.desks.post.records.measures import Measure
from core.desks.post.records.networks import network, networks
from core.errors import BadInput, ModelUnavailable
from core.evidence.clock import today
from core.llm.model import Model, Spent
from core.llm.tools import Tool

_INSTRUCTIONS = """You route a message from a brand's owner to the job that it asks for, by calling that tool. \
Today is {today:%A} {today}. The networks are {networks}; the conversation is on {network}. \
Give null for whatever the owner did not say, and dates as YYYY-MM-DD. \
A wish to reword, shorten or adapt the last caption is plan_post, with the \
earlier subject. Call out_of_scope if no job does what is asked: never a job that does something else. The owner sees \
the result of your last call, so stop once that is the answer."""
_SHOWN = 600  # characters of an earlier message or a caption


class _Where(BaseModel):
    network: str | None = None
    first: date | None = Field(None, description="First day of the period")
    last: date | None = None
    measure: Measure | None = Field(None, description="To answer in, or to aim at")


class _Plan(_Where):
    about: str = Field("", description="The post's subject, in the owner's words")
    format: str | None = None
    event: date | None = Field(None, description="Day of what it announces")


class _Week(_Where):
    count: int | None = Field(None, ge=1, le=7, description="Posts a week")


class _Check(BaseModel):
    network: str | None = None
    draft: str | None = Field(None, description="Copied exactly from the message")


class _Look(_Where):
    job: Literal["compare", "top", "trend", "report", "when", "usual", "last", "notes", "test", "rules"]
    sides: list[str] = Field(
        [], description="To compare or keep to: a format, a day such as Monday, weekend, weekday, morning, evening, "
        f"paid, a network's name, a subject, {', '.join(TRAITS)}. For all of a kind: format, topic or {EACH_NETWORK}",
    )  # fmt: skip
    against_first: date | None = Field(None, description="Of a second period, to compare with")
    against_last: date | None = None
    worst: bool | None = None
    total: bool | None = Field(None, description="A sum is asked for")
    count: int | None = None
    by: Literal["week", "month"] | None = None


class _Nothing(BaseModel):
    pass


def directed(case: Brief, model: Model, spent: Spent, summary_of: Callable[[Brief], str]) -> Brief:
    """The case with the job that the model chose last. What a person set with the controls is left alone."""
    if case.job or case.draft is not None or case.text == READOUT:
        return case
    chosen = [case]

    def run(kind: JobKind | None, arguments: BaseModel) -> str:
        asked = _as_case(case, kind, arguments.model_dump(exclude_none=True))
        summary = summary_of(asked)
        chosen.append(asked)
        return summary

    looks = (
        "Look at measured results. compare: sides or two periods, or why something does badly; top: best or worst "
        "posts; trend; report: a period's totals; when: best time to post; usual: averages or sums; "
        "last: the latest post; notes: what the audience said; test: what to try next; rules: list the brand's rules"
    )
    tools: list[Tool[Any]] = [
        Tool("plan_post", "Plan one post, or write or revise captions or hashtags", _Plan, partial(run, "plan")),
        Tool("plan_calendar", "Propose the posts of one or more weeks", _Week, partial(run, "week")),
        Tool("check_draft", "Hold the owner's own text to the rules", _Check, partial(run, "check")),
        Tool("look_up", looks, _Look, partial(run, None)),
        Tool("note_preference", "The message only states a standing rule", _Nothing, partial(run, "preference")),
        Tool("out_of_scope", "No job does what is asked", _Nothing, partial(run, "unknown")),
    ]
    instructions = _INSTRUCTIONS.format(today=today(), networks=", ".join(networks()), network=case.platform)
    said = {"earlier": [text[:_SHOWN] for text in case.earlier], "last_caption": case.last_caption[:_SHOWN]}
    try:
        model.use_tools(instructions, json.dumps(said | {"message": case.text}, ensure_ascii=False), tools, spent)
    except ModelUnavailable:
        return chosen[-1]  # the request for its words follows, and says why there are none
    return chosen[-1]


def _as_case(case: Brief, kind: JobKind | None, given: dict[str, Any]) -> Brief:
    for name, prefix in (("period", ""), ("against", "against_")):
        if first := given.get(f"{prefix}first"):
            given[name] = {"first": first, "last": given.get(f"{prefix}last", max(first, today()))}
    draft = given.get("draft")
    if draft and draft not in case.text:
        raise BadInput("The draft must be copied exactly from the message.")
    job = Job.model_validate(given | {"kind": kind or given["job"]})
    if job.measure is None and (plain := read_job(case.text)).kind == job.kind:  # it may drop what was plainly said
        job = job.model_copy(update={"measure": plain.measure})
    platform = network(given.get("network", case.platform)).name
    return case.model_copy(update={"job": job, "platform": platform, "draft": draft or None})
