"""What an engineer says afterwards, and what a person corrects. Only these become memory, never the plan itself."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from core.desks.incident.case import Incident, IncidentThresholds
from core.desks.incident.details import TriageDetails
from core.desks.incident.reading.accounts import loads_data
from core.desks.incident.reading.lines import looks_logged
from core.desks.incident.records import Action, Quote, Result
from core.desks.incident.rules.findings import key_clues
from core.desks.incident.rules.first_read import first_read
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.signature import signed
from core.errors import BadInput
from core.evidence.clock import happened_on, today
from core.evidence.redaction import redact
from core.evidence.report import Report
from core.evidence.wording import capital
from core.intake.files import tidy

MAX_TEXT = 2000
_OTHER_LINES = 20  # kept beside the key lines, since a cause that is told later may point to one of them


class Happened(BaseModel):
    """What came of a triage. A step is its own words, or its number in the report's `details.steps`.

    The result `unknown` takes a step's mark back.
    """

    model_config = ConfigDict(extra="forbid")

    cause: str = ""
    confirm: bool = False  # the report's diagnosis was the cause
    cause_unknown: bool = False  # takes back the cause that was said before
    steps: list[tuple[str, Result]] = []
    people: list[str] = []
    service: str | None = None
    on: dt.date | None = None
    pipeline: bool | None = None


class Correction(BaseModel):
    """Of a postmortem. What is none stays as it is, and what is empty is emptied."""

    model_config = ConfigDict(extra="forbid")

    title: str | None = None
    date: dt.date | None = None
    service: str | None = None
    symptoms: list[str] | None = None
    logs: list[str] | None = None
    signature: list[str] | None = Field(None, description="Log lines or names. Empty: worked out from the rest.")
    trigger: str | None = None
    cause: str | None = None
    actions: list[tuple[str, Result]] | None = None
    marks: list[tuple[str, Result]] = Field([], description="Replace only the steps with these results or words.")
    sources: dict[str, Quote] = Field({}, description="By a step's words, the sentence that tells of it.")
    checked: bool | None = Field(None, description="Whether a person has now been through all of it.")
    people: list[str] | None = None
    pipeline: bool | None = None
    repeats: str | None = None


def incident_of(
    case: Incident, report: Report, happened: Happened, actor: str, before: Postmortem | None
) -> Postmortem:
    """Said again for one report, it adds to what was said."""
    details, alert = TriageDetails.of(report), case.alert
    if happened.confirm and happened.cause.strip():
        raise BadInput("Either confirm the diagnosis or give another cause, and not both.")
    if happened.confirm and not details.diagnosis:
        raise BadInput("This report has no diagnosis to confirm. Say what the cause was.")
    kept = before.cause if before and not happened.cause_unknown else ""
    cause = details.diagnosis if happened.confirm else clean(happened.cause) or kept
    if not (cause or happened.steps or before):
        raise BadInput("Mark a step, confirm the diagnosis, or say what the cause was.")
    cause = cause or ""
    repeats = details.diagnosis_from or ""
    if happened.confirm:  # the diagnosis shows only the beginning of a long cause
        whole = (one.cause for one in details.hypotheses if one.key == repeats and cause.endswith("…"))
        cause = next(whole, cause) if repeats else capital(cause)
    past = before or _opened(case, report)
    actions = {action.text.casefold(): action for action in (*past.actions, *_marked(happened.steps, report, actor))}
    service = past.service if happened.service is None else clean(happened.service)
    if not happened.confirm:
        repeats = past.repeats if cause == past.cause else ""
    pipeline = happened.pipeline
    if pipeline is None:
        pipeline = past.pipeline or loads_data(service, alert.title)
    said = {
        "cause": cause,
        "date": happened_on(happened.on) if happened.on else past.date,
        "service": service,
        "actions": tuple(action for action in actions.values() if action.result != "unknown"),
        "people": _each(happened.people or (past.people if before else [actor])),
        "pipeline": pipeline,
        "repeats": repeats,
    }
    return signed(past.model_copy(update=said))


def corrected(past: Postmortem, correction: Correction, actor: str) -> Postmortem:
    given: dict[str, Any] = correction.model_dump(exclude_none=True, exclude={"marks", "sources"})
    given = {part: clean(v) if isinstance(v, str) else v for part, v in given.items()}
    given |= {part: _each(given[part]) for part in ("symptoms", "signature", "people") if part in given}
    if correction.date:
        given["date"] = happened_on(correction.date)
    if correction.logs is not None:
        given["logs"] = tuple(redact(tidy(line).rstrip())[:MAX_TEXT] for line in correction.logs if line.strip())
    if correction.actions is not None:
        given["actions"] = _confirmed(correction.actions, past, correction.sources, actor)
    elif correction.marks:
        results, texts = {result for _, result in correction.marks}, {clean(text) for text, _ in correction.marks}
        kept = (action for action in past.actions if action.result not in results and action.text not in texts)
        given["actions"] = (*kept, *_confirmed(correction.marks, past, correction.sources, actor))
    if "signature" in given:
        given["stated_signature"] = given.pop("signature")
    changed = {part: value for part, value in given.items() if value != getattr(past, part)}
    if not changed.get("title", past.title):
        raise BadInput("An incident needs a title.")
    quotes = {part: (Quote(text="", where=f"corrected by {actor}"),) for part in changed if part in past.quotes}
    by_model = tuple(part for part in past.read_by_model if part not in changed)
    to_check = tuple(part for part in past.to_check if part not in given and not correction.checked)
    state = {"quotes": past.quotes | quotes, "read_by_model": by_model, "to_check": to_check}
    return signed(past.model_copy(update=changed | state))


def _confirmed(
    steps: Sequence[tuple[str, Result]], past: Postmortem, sources: dict[str, Quote], actor: str
) -> tuple[Action, ...]:
    known, actions = {action.text: action for action in past.actions}, []
    for words, result in (step for step in steps if step[0].strip()):
        source = sources.get(words, Quote(text="", where=f"said by {actor}"))
        new = Action(text=clean(words), quote=redact(source.text), where=source.where, status="confirmed")
        action = known.get(new.text, new)
        unchanged = action.status == "sure" and action.result == result
        actions.append(action if unchanged else action.model_copy(update={"result": result, "status": "confirmed"}))
    return tuple(actions)


def _opened(case: Incident, report: Report) -> Postmortem:
    read, alert = first_read(case, IncidentThresholds()), case.alert
    logs = [line for clue in key_clues(read) for line in _as_logged(clue.text, [f.text for f in clue.frames[:3]])]
    logs += [c.text for c in read.clues if looks_logged(c.text) and c.text not in logs and not c.frames][:_OTHER_LINES]
    day = min(alert.started.date(), today()) if alert.started else report.created_at.astimezone().date()
    return Postmortem(
        title=alert.title, date=day, service=alert.service, symptoms=(alert.title,), logs=tuple(logs), report=report.id
    )


def _as_logged(error: str, frames: list[str]) -> list[str]:
    """A trace, short, in the order in which its own language prints one."""
    if frames and 'File "' in frames[0]:
        return ["Traceback (most recent call last):", *(f"  {frame}" for frame in reversed(frames)), error]
    if frames and ".go:" in frames[0] and not frames[0].startswith("at "):
        return [error, "goroutine 1 [running]:", *(part for frame in frames for part in frame.split(" ", 1))]
    return [error, *(f"    {frame}" for frame in frames)]


def _marked(steps: Sequence[tuple[str, Result]], report: Report, actor: str) -> list[Action]:
    numbered = {str(step.number): step.text for step in TriageDetails.of(report).steps}
    actions: dict[str, Action] = {}
    for given, result in steps:
        text = numbered.get(given.strip(), clean(given))
        if text.isdigit():
            raise BadInput(f"The plan has no step {text}: it has {len(numbered)}. Give the step in your own words.")
        if text.casefold() in actions and actions[text.casefold()].result != result:
            raise BadInput(f"The step “{text}” is marked with two results.")
        if text:
            actions[text.casefold()] = Action(text=text, result=result, where=f"marked by {actor}")
    return list(actions.values())


def _each(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(clean, texts))))


def clean(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise BadInput(f"A text is over the limit of {MAX_TEXT:,} characters.")
    return redact(" ".join(tidy(text).split()))
