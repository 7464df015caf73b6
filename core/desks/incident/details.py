"""What a triage and a runbook add to a report. An erasure may replace any of the words, so all are plain text."""

from typing import Literal

from pydantic import BaseModel, Field

from core.engine.cases import Details

Part = Literal["do", "only_if", "avoid", "ask"]


class PlannedStep(BaseModel):
    """A step that the engineer can mark afterwards, by its number."""

    number: int
    part: str  # a Part
    text: str
    incidents: list[str]  # the keys of those in which it was tried


class Comparison(BaseModel):
    """One past incident beside this alert."""

    key: str
    title: str
    date: str | None
    cause: str
    same_trigger: bool
    matches: list[str]
    # One that both have, and that a person may call its signature.
    line_to_confirm: str = Field("", exclude_if=lambda line: not line)
    missing: list[str]  # of its signature
    new: list[str]  # triggers here that it did not have


class TriageDetails(Details):
    do: list[str]
    avoid: list[str]
    ask: list[str]
    only_if: list[str]
    told: list[str] = []  # what else the matching postmortems say was done, in their words
    heading: str = ""  # stands for the verdict where that would say too much
    service: str
    symptom: str
    trigger: str | None  # the name of its kind
    diagnosis: str | None  # none while the trigger is unconfirmed
    diagnosis_from: str | None  # the key of the past incident whose cause it is
    confirmed: bool
    needs_logs: bool
    resolved: bool
    steps: list[PlannedStep]
    hypotheses: list[Comparison]
    chat: str  # the plan as text for a chat channel


class TriggerGroup(BaseModel):
    cause: str
    incidents: list[str]


class RunbookDetails(Details):
    triggers: list[TriggerGroup]
