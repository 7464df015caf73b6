"""What the desk keeps: past incidents, the alerts in its inbox, and its webhook's token."""

import datetime as dt
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from core.desks.incident.case import Alert
from core.evidence.dates import find_dates
from core.evidence.events import Outage
from core.evidence.readings import Status
from core.evidence.records import Body, Draft, Standing, slug

NO_CAUSE, WAITING = "no_cause", "waiting"  # labels
Result = Literal["worked", "no_effect", "worse", "unknown"]
Words = Annotated[str, Field(min_length=3, max_length=600)]
RESULT_WORDS = {
    "worked": "worked",
    "no_effect": "no effect",
    "worse": "made it worse",
    "unknown": "result not recorded",
}


# All that a mark beside a step may say, and what a column of results may say besides. Anything more is prose.
_MARKS: dict[Result, tuple[str, ...]] = {
    "worked": ("worked", "fixed it", "✅", "✔"),
    "no_effect": ("no effect", "no change", "did not work", "didn't work", "did not help", "didn't help", "❌"),
    "worse": ("worse", "made worse", "made it worse", "made things worse", "backfired"),
}
_CELLS: dict[Result, tuple[str, ...]] = {
    "worked": ("fixed", "resolved", "effective", "helped", "yes", "true"),
    "no_effect": ("failed", "ineffective", "no", "false"),
}


def stated_result(words: str, in_a_column: bool = False) -> Result | None:
    said = " ".join(words.casefold().replace("’", "'").replace("_", " ").replace("-", " ").split()).strip(".!\ufe0f")
    known = [*_MARKS.items(), *(_CELLS.items() if in_a_column else ())]
    return next((result for result, names in known if said in names), None)


class Quote(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    where: str


class Action(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    result: Result = "unknown"
    by: str = ""
    quote: str = ""
    where: str = ""
    status: Status = "confirmed"

    @model_validator(mode="before")
    @classmethod
    def _as_stored_with_no_status(cls, given: Any) -> Any:
        """Of release 0.1.0's steps, those that a person marked have no quotation. It guessed any that is prose."""
        if not isinstance(given, dict) or "status" in given or not isinstance(quote := given.get("quote"), str):
            return given
        *step, last = re.split(r": | \| | [—→] ", quote)
        stated = len(step) == 1 and stated_result(last, in_a_column=" | " in quote) == given.get("result")
        return given | {"status": "sure" if stated else "to_check" if quote else "confirmed"}

    @property
    def counts(self) -> bool:
        """Whether a plan may go by it."""
        return self.status != "to_check" and self.result != "unknown"


class Mark(BaseModel):
    """One part of a signature: something that an alert shows if it has the same trigger."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["frame", "line", "component"]  # a component is a name that a person stated
    text: str
    quote: str = ""  # the words that it was taken from, where it is not a whole line itself
    trigger: str = ""  # the kind that the line shows
    needs: tuple[str, ...] = ()  # the keys of its words that the cause has too
    value: float | None = None  # the size that was to blame
    sure: bool = False  # a person called it the signature, or it is a frame


class Story(Body):
    """All that is told of a past incident. It is stored as rules.postmortem.Postmortem, which keeps it signed."""

    kind: ClassVar[str] = "postmortems"
    standing: ClassVar[Standing] = Standing.OUTCOME
    worked_out: ClassVar[tuple[str, ...]] = (
        "quotes", "read_by_model", "report", "told", "to_check", "model_has_read",
        "signature", "cause_words", "symptom_kinds", "trigger_kinds", "signature_version",
    )  # fmt: skip

    title: str
    date: dt.date | None = None
    ended: dt.date | None = None
    service: str = ""
    symptoms: tuple[str, ...] = ()
    logs: tuple[str, ...] = ()
    trigger: str = ""  # the event that set it off, where that is told apart from the cause
    cause: str = ""
    actions: tuple[Action, ...] = ()
    people: tuple[str, ...] = ()  # those who fixed it first
    pipeline: bool = False  # whether the service loads data
    repeats: str = ""  # the key of an earlier incident with the same trigger
    stated_signature: tuple[str, ...] = ()  # lines and names that a person called its signature
    quotes: dict[str, tuple[Quote, ...]] = {}  # by part
    read_by_model: tuple[str, ...] = ()  # the parts that a model found
    report: str = ""  # the triage that it was recorded from
    text: str = ""  # the whole postmortem
    told: tuple[Quote, ...] = ()  # its resolution or timeline, less the steps that are sure
    to_check: tuple[str, ...] = ()  # the parts that were guessed. Each step has its own status
    checked: bool = False  # a person has been through all of it
    model_has_read: bool = False
    # Worked out from the rest by `signature.signed`, and kept so that a triage need not read every record again.
    signature: tuple[Mark, ...] = ()
    cause_words: tuple[str, ...] = ()
    symptom_kinds: tuple[str, ...] = ()
    trigger_kinds: tuple[str, ...] = ()
    signature_version: int = 1  # of the code that worked those out

    @model_validator(mode="before")
    @classmethod
    def _as_stored_with_nothing_to_check(cls, given: Any) -> Any:
        """Release 0.1.0 took the word of its model and of its rules. What a person gave has no quotation."""
        if not isinstance(given, dict) or "to_check" in given:
            return given
        parts = [part for part in given.get("read_by_model", ()) if part != "actions"]
        for part in ("date", "service", "cause"):
            for quote in map(Quote.model_validate, given.get("quotes", {}).get(part, ())[:1]):
                if part not in parts and given.get(part) and _was_guessed(part, given[part], quote):
                    parts.append(part)
        return given | {"to_check": parts} if parts else given

    @property
    def missing(self) -> list[str]:
        fix = any(action.counts and action.result == "worked" for action in self.actions)
        parts: dict[str, object] = {
            "date": self.date,
            "service": self.service,
            "symptoms": self.symptoms,
            "signature": self.signature,
        }
        parts |= {"cause": self.cause, "fix": fix, "people": self.people}
        return [name for name, found in parts.items() if not found]

    def natural_key(self) -> str:
        return slug(f"{self.date or ''} {self.title}")[:80]

    def account(self) -> str:
        parts = [
            ", ".join(filter(None, (self.title, self.service, str(self.date or "")))),
            self.symptoms and f"Symptoms: {' '.join(_sentence(text) for text in self.symptoms)}",
            self.cause and f"Cause{', to check' if 'cause' in self.to_check else ''}: {self.cause}",
            self.signature and f"Signature: {'; '.join(mark.text[:160] for mark in self.signature[:4])}",
            *(
                f"{a.text}: {'to check' if a.status == 'to_check' else RESULT_WORDS[a.result]}"
                for a in self.actions[:12]
            ),
            self.people and f"People: {', '.join(self.people)}",
        ]
        return " ".join(_sentence(str(part)) for part in parts if part)

    def subject(self) -> str:
        return " ".join(_sentence(text) for text in self.symptoms[:2])[:400] or self.title

    def passages(self) -> str:
        whole = [self.cause, self.text] if self.text else [*self.symptoms, self.cause, *self.logs]
        return "\n\n".join(filter(None, [self.title, *whole]))

    def happened_at(self) -> dt.date | None:
        return self.date

    def echoes(self, key: str, source: str) -> list[Draft]:
        if not (self.pipeline and self.date and self.cause) or "date" in self.to_check:
            return []
        ends = self.ended if self.ended and self.ended >= self.date else None
        outage = Outage(cause="pipeline", starts=self.date, ends=ends, text=f"{_sentence(self.title)} {self.cause}")
        return [Draft(f"incident-{key}", outage, source)]


class Received(Body):
    """An alert in the inbox. It is part of a case, and never precedent."""

    kind: ClassVar[str] = "alerts"
    standing: ClassVar[Standing] = Standing.BOOK

    alert: Alert
    received: dt.datetime
    changed: dt.datetime | None = None  # when its sender says that it took this state
    report: str = ""
    dismissed: bool = False
    critical: bool | None = None  # none where its sender does not say

    @property
    def waits(self) -> bool:
        return not (self.report or self.dismissed or self.alert.resolved)

    def account(self) -> str:
        return (
            f"{self.alert.vendor or 'An alert'}, {'resolved' if self.alert.resolved else 'firing'}: {self.alert.title}"
        )

    def labels(self) -> set[str]:
        return {WAITING} if self.waits else set()

    def happened_at(self) -> dt.date:
        return self.received.date()


class TeamFamily(Body):
    """A kind of failure that a team has added to the catalogue. A first read knows it, with memory or without."""

    kind: ClassVar[str] = "families"
    standing: ClassVar[Standing] = Standing.BOOK

    title: Words
    phrases: tuple[Words, ...] = Field(min_length=1)  # a line that holds any of them shows it
    example: Words
    causes: Words
    checks: tuple[Words, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _claims_its_example(self) -> Self:
        if not self.is_in(self.example):
            raise ValueError("its example holds none of its phrases")
        return self

    def is_in(self, line: str) -> bool:
        return any(f"-{slug(phrase)}-" in f"-{slug(line)}-" for phrase in self.phrases)

    def natural_key(self) -> str:
        return slug(self.title)[:80]

    def account(self) -> str:
        return f"The failure family “{self.title}”, as in “{self.example}”. Likely causes: {_sentence(self.causes)}"


class Webhook(Body):
    kind: ClassVar[str] = "webhooks"
    standing: ClassVar[Standing] = Standing.BOOK
    retractable: ClassVar[bool] = False

    sha256: str = ""  # of the token; none while the route is off

    def natural_key(self) -> str:
        return "incident"

    def account(self) -> str:
        return f"The webhook for alerts is {'on' if self.sha256 else 'off'}."


def _was_guessed(part: str, value: object, quote: Quote) -> bool:
    """By release 0.1.0, which kept no headings: only a key, or a quotation of the bare value, shows a label."""
    text, where = quote.text, quote.where.casefold()
    if where.startswith("corrected"):
        return False
    if part == "cause":
        return "cause" not in where
    if part == "service":
        return re.split(r"[,;(]| and | [-–—] ", text)[0].strip("`[]\"'. ") != value
    if where in ("front matter, date", "the file's name"):  # on a blog, the day of publication
        return True
    return any(re.search(r"[a-z]{3}", text[: day.start] + text[day.end :]) for day in find_dates(text)[:1])


def _sentence(text: str) -> str:
    return text if text[-1:] in ".!?…" else f"{text}."
