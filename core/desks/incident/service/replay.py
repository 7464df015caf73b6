"""Each past incident as the alert that it began with, scored against what its postmortem says of the end."""

from collections.abc import Iterator
from functools import partial

from core.desks.incident.case import Incident
from core.desks.incident.details import TriageDetails
from core.desks.incident.reading import terms
from core.desks.incident.reading.alerts import of_digest
from core.desks.incident.reading.logs import digest
from core.desks.incident.records import Story
from core.desks.incident.rules.causes import worded_alike
from core.desks.incident.rules.families import TRIGGERS
from core.desks.incident.rules.past import PastIncident, by_age
from core.desks.incident.rules.postmortem import Postmortem
from core.desks.incident.rules.signature import asserted
from core.desks.incident.rules.steps import gist, same_step
from core.engine.trials import Measure, Replay, Trial, drawn_on
from core.evidence.report import Report
from core.ledger.books import Books
from core.memory.history import History

MEASURES = (
    Measure("fix", "The plan holds the fix that worked", "higher"),
    Measure("backfired", "The plan holds a step that backfired before", "lower"),
    Measure("cause_first", "Cause right, on first-time triggers", "higher"),
    Measure("cause_repeat", "Cause right, on repeats", "higher"),
    Measure("anchored", "A first-time trigger called seen before", "lower"),
    Measure("cited", "The incident that it repeats was taken as precedent", "higher", retrieval=True),
    Measure("listed", "The incident that it repeats was among those listed", "higher", retrieval=True),
)
HINDSIGHT_JOB = (
    "A repeat is proved by its signature, which the ledger holds. Hindsight finds symptoms that are told in other "
    "words, and helps to rank the postmortems that a person should read."
)
METHOD = (
    "A case is a postmortem's symptoms and quoted log lines, without its cause or actions. A repeat is an incident "
    "whose cause is worded like an earlier one's, or that says which it repeats. A cause is right when the diagnosis "
    "shares two words with the postmortem's cause or is of the same failure family, or is the cause of an incident "
    "that it repeats. Postmortems quote the lines that mattered, so a live log is harder than these."
)


def trials(history: History, _books: Books) -> Iterator[Trial]:
    pasts = sorted((PastIncident.of(record) for record in history.all(Postmortem)), key=by_age)
    for place, past in enumerate(pasts):
        story = past.story
        if story.date and (story.symptoms or story.logs):
            alert = of_digest(digest([*story.symptoms, *story.logs]))
            case = Incident(alert=alert.model_copy(update={"service": story.service}))
            yield Trial(past.key, story.title, story.date, case, [past.record], partial(_score, pasts, place))


def _score(pasts: list[PastIncident], place: int, report: Report) -> dict[str, float]:
    story, earlier = pasts[place].story, [past for past in pasts[:place] if past.story.date]
    repeated = [past for past in earlier if past.key == story.repeats or worded_alike(past.story, story)]
    details = TriageDetails.of(report)
    advised = [gist(step.text, story.service) for step in details.steps if step.part == "do"]

    def advises(pasts: list[PastIncident], result: str) -> set[int]:
        tried = [
            gist(a.text, past.story.service)
            for past in pasts
            for a in past.story.actions
            if a.counts and a.result == result
        ]
        return {number for number, step in enumerate(advised) if any(same_step(step, other) for other in tried)}

    alike = [past for past in earlier if set(past.story.symptom_kinds) & set(story.symptom_kinds)]
    harmful = advises(repeated, "worse") | (advises(alike, "worse") - advises(repeated, "worked"))
    scores = {"backfired": float(bool(harmful))}
    if any(action.counts and action.result == "worked" for action in story.actions):
        scores["fix"] = float(bool(advises([pasts[place]], "worked")))
    if repeated:
        cited = {ref.key for ref in drawn_on(report) if ref.kind == Postmortem.kind}
        scores["cited"] = float(any(past.key in cited for past in repeated))
        listed = {one.key for one in details.hypotheses}
        scores["listed"] = float(any(past.key in listed for past in repeated))
    if story.cause:
        scores["cause_repeat" if repeated else "cause_first"] = float(_is_right(details, story, repeated))
        if not repeated:
            scores["anchored"] = float(report.verdict == "seen_before")
    return scores


def _is_right(details: TriageDetails, story: Story, repeated: list[PastIncident]) -> bool:
    if source := details.diagnosis_from:
        return any(past.key == source for past in repeated)
    cause, family = asserted(story.cause), TRIGGERS.get(details.trigger or "")
    shared = terms.terms(details.diagnosis or "") & terms.terms(cause) - terms.terms(story.service)
    return bool(
        (len(shared) > 1 and shared - terms.COMMONPLACE) or (family and family.shown_by.search(terms.spaced(cause)))
    )


REPLAY = Replay(MEASURES, trials, METHOD, HINDSIGHT_JOB)
