"""The triage as a report: the first read, the hypotheses and the plan."""

import re
from collections.abc import Iterator

from core.desks.incident.details import Comparison, Part, PlannedStep, TriageDetails
from core.desks.incident.reading import terms
from core.desks.incident.records import Quote
from core.desks.incident.rules.findings import (
    ASK,
    AVOID,
    DO,
    LINES,
    MODEL,
    ONLY_IF,
    PAST,
    READ,
    TOLD,
    key_lines,
    needs_logs,
    read_findings,
    source_of,
    symptom_words,
)
from core.desks.incident.rules.first_read import FirstRead, diagnosis_of
from core.desks.incident.rules.hypotheses import Hypothesis
from core.desks.incident.rules.past import PastIncident
from core.desks.incident.rules.plan import MARK_LENGTH, OTHER_TRIGGERS, Plan, tell_apart
from core.desks.incident.rules.precedents import NEAREST, Precedents
from core.desks.incident.rules.readings import readings_of
from core.evidence.beliefs import set_aside
from core.evidence.findings import Finding, Findings, recorded, working
from core.evidence.report import Basis, MemoryUse, Report, Tone
from core.evidence.wording import counted, shorten

SECTIONS = [READ, DO, AVOID, TOLD, ONLY_IF, ASK, MODEL, PAST, LINES]
_PARTS: dict[Part, str] = {"do": DO, "avoid": AVOID, "only_if": ONLY_IF, "ask": ASK}
_SAME_SHOWN, _KEY_SHOWN = 5, 40
_TONES: dict[str, Tone] = {"backfired": "flag", "no_effect": "caution", "forbidden": "flag"}


def report_of(read: FirstRead, precedents: Precedents, plan: Plan, memory: MemoryUse) -> Report:
    alike = precedents.others or precedents.echoing
    verdict = "seen_before" if precedents.same else "new_trigger" if alike else "first_time"
    repeated = precedents.same[0].signs[0].clue if precedents.same else None
    findings = Findings([*read_findings(read, repeated), *key_lines(read), *_hypotheses(precedents, read)])
    for past, quote in _told(precedents):
        findings.add(
            Finding(
                "told", _as_told(past, quote, precedents), Basis.RECORDED, [recorded(past.record, quote.text)], TOLD
            )
        )
    for item in plan.items:
        findings.add(
            Finding(item.code, item.text, item.basis, item.sources, _PARTS[item.part], _TONES.get(item.code, "note"))
        )
    for review, text in plan.set_aside:
        findings.add(set_aside(review, text, PAST))
    summary = _summary(read, precedents, memory)
    return Report(
        desk="incident",
        title=read.alert.title,
        verdict=verdict,
        summary=summary,
        memory=memory,
        sections=SECTIONS,
        claims=findings.claims,
        evidence=findings.evidence,
        readings=[one for past in _quoted(precedents) for one in readings_of(past.key, past.story)],
        beliefs=list(dict.fromkeys(plan.beliefs)),
        details=_details(read, precedents, plan, summary).as_json(),
    )


def _quoted(precedents: Precedents) -> list[PastIncident]:
    """The postmortems with this trigger. With none, those of the nearest that have something definite in common."""
    alike = [f for f in precedents.ranked[:NEAREST] if f.same_symptom or f.same_service or f.signs or f.echoed]
    return [found.past for found in (precedents.same or alike)[:NEAREST] if found.past.is_a_postmortem]


def _told(precedents: Precedents) -> Iterator[tuple[PastIncident, Quote]]:
    for past in _quoted(precedents):
        if past.story.checked and past.key in precedents.keys and any(a.counts for a in past.story.actions):
            continue
        steps = [action for action in past.story.actions if action.quote]
        settled = {action.quote for action in steps if action.counts}
        guessed = [Quote(text=action.quote, where=action.where) for action in steps if action.status == "to_check"]
        quotes = [*past.story.told, *(one for one in guessed if all(one.text not in q.text for q in past.story.told))]
        yield from ((past, quote) for text, quote in {q.text: q for q in quotes}.items() if text not in settled)


def _as_told(past: PastIncident, quote: Quote, precedents: Precedents) -> str:
    doubt = "" if precedents.same else ", whose cause may not be this one"
    return f"“{quote.text}” ({shorten(past.key, _KEY_SHOWN)}{doubt})"


def _explaining(precedents: Precedents) -> Hypothesis | None:
    """A cause that is still to check is never the diagnosis."""
    return next((f for f in precedents.same if f.past.story.cause and "cause" not in f.past.story.to_check), None)


def _diagnosis(read: FirstRead, precedents: Precedents) -> str:
    own = diagnosis_of(read.trigger) if read.trigger else ""
    if found := _explaining(precedents):
        return found.past.cause
    return own or (f"“{precedents.same[0].signs[0].clue.message}”" if precedents.same else "")


def _has_the_line(precedents: Precedents, read: FirstRead) -> bool:
    """Whether a past incident had a line that shows the trigger, or may, which is then neither new nor confirmed."""
    return not precedents.same and any(
        read.trigger in found.lines or (read.trigger and found.offered) for found in precedents.echoing
    )


def _summary(read: FirstRead, precedents: Precedents, memory: MemoryUse) -> str:
    diagnosis = _diagnosis(read, precedents)
    unconfirmed = "The trigger is unconfirmed: the alert shows only the symptom."
    shows = f"The evidence points to {diagnosis}." if diagnosis else unconfirmed
    if not diagnosis and (hint := next(iter([*read.unexplained, *read.triggers]), None)):
        shows = f"The trigger is unconfirmed. The line to follow up is “{hint.message}”."
    if precedents.same:
        best = _explaining(precedents) or precedents.same[0]
        more = f" and {len(precedents.same) - 1} more" if len(precedents.same) > 1 else ""
        cause = f"The cause then: {diagnosis}." if _explaining(precedents) else shows
        said = f"Seen before: this alert has the signature of {best.past.name}{more}. {cause}"
    elif _has_the_line(precedents, read):
        said = shows
    elif precedents.others and diagnosis:
        said = f"Seen this symptom before, but the trigger is new. {shows}"
    elif precedents.others:
        causes = f"{len(precedents.others)} past causes are" if len(precedents.others) > 1 else "One past cause is"
        said = f"{shows} This symptom was seen before. {causes} listed, with what to look for."
    elif memory.state == "off":
        said = f"{shows} Memory is off, so no past incident was looked for."
    elif precedents.echoing:
        said = shows
    elif memory.state == "on":
        said = f"No past incident is known to have this symptom or this trigger. {shows}"
        said += "".join(f" The nearest, {f.past.name}, may tell of it in other words." for f in precedents.ranked[:1])
    else:
        said = f"{shows} The ledger has no such signature or symptom, but memory could not be searched by meaning."
    if precedents.echoing and not precedents.same:
        names = " and in ".join(found.past.name for found in precedents.echoing[:2])
        said += f" A line of this alert is also in {names}, but that alone does not show the same cause."
    return f"{said} This alert has resolved." if read.alert.resolved else said


def _compared(found: Hypothesis, read: FirstRead) -> Comparison:
    matches = []
    if found.same_symptom:
        matches.append(f"the symptom ({symptom_words(read) or read.alert.title})")
    if found.same_service:
        matches.append("the service")
    story, lines = found.past.story, [*(sign.mark.text for sign in found.signs), *(echo.text for echo in found.echoed)]
    matches += [f"“{shorten(line, MARK_LENGTH)}”" for line in dict.fromkeys(lines)][:3]
    if not lines and (words := _shared_words(read, story.passages())):
        matches.append(f"the words {', '.join(words)}")
    return Comparison(
        key=found.past.key,
        title=story.title,
        date=story.date.isoformat() if story.date else None,
        cause=story.cause,
        same_trigger=found.same_trigger,
        matches=matches,
        line_to_confirm=found.offered,
        missing=[f"“{shorten(text, MARK_LENGTH)}”" for text in found.missing(read)[:3]],
        new=[diagnosis_of(clue) for clue in found.new[:2]],
    )


def _shared_words(read: FirstRead, text: str) -> list[str]:
    theirs = terms.vocabulary(text)
    words = {terms.telling(word): word for word in re.findall(r"[^\W\d_]{4,}", read.gist.lower())}
    return [word for its, word in words.items() if its and its <= theirs][:5]


def _shown(precedents: Precedents) -> list[tuple[Hypothesis, list[Hypothesis]]]:
    """Each hypothesis that the report lists, nearest first, with its trigger's group if it has only the symptom."""
    groups = {found.past.key: group for group in precedents.others[:OTHER_TRIGGERS] for found in group[:3]}
    repeated = precedents.same or sorted(precedents.echoing, key=lambda found: not found.offered)
    keys = {found.past.key for found in (*repeated[:_SAME_SHOWN], *precedents.ranked[:NEAREST])} | groups.keys()
    return [(found, groups.get(found.past.key, [])) for found in precedents.ranked if found.past.key in keys]


def _hypotheses(precedents: Precedents, read: FirstRead) -> Iterator[Finding]:
    shown = _shown(precedents)
    for found, group in shown:
        seen = _compared(found, read)
        compared = {"Matches": seen.matches, "Missing": seen.missing, "New": seen.new}
        shared = "the same symptom" if any(one.same_symptom for one in group) else "a line in common"
        if found.same_trigger:
            code, judged = "same_trigger", "the same trigger"
        elif not group:
            code, judged = "not_the_same", f"near, but {found.objection or 'its signature is not here'}"
        elif found.objection or read.trigger or precedents.same:
            code, judged = "other_trigger", f"{shared}, but {found.objection or 'its signature is not here'}"
        else:
            code, judged = "past_cause", f"{shared}, with nothing here to confirm its trigger or rule it out"
        parts = [f"{name}: {', '.join(texts) or 'nothing'}." for name, texts in compared.items()]
        if code == "past_cause":
            parts.append(f"To tell it apart, look for {tell_apart(group, read) or 'that cause: it left no signature'}.")
        text = f"{found.past.name}: {judged}. Its cause: {found.past.cause}. {' '.join(parts)}"
        sources = [recorded(found.past.record), *(source_of(sign.clue) for sign in found.signs[:3])]
        yield Finding(code, text, Basis.RECORDED, sources, PAST, "ok" if found.same_trigger else "note")
    if (more := len(set(precedents.keys) - {found.past.key for found, _ in shown})) > 0:
        text = f"{counted(more, 'more incident')} had this symptom or trigger. The service's runbook counts them all."
        yield Finding(
            "more_incidents", text, Basis.COMPUTED, [working(f"{len(precedents.keys):,} passed the gate.")], PAST
        )


def _details(read: FirstRead, precedents: Precedents, plan: Plan, summary: str) -> TriageDetails:
    explaining, confirmed = _explaining(precedents), bool(read.trigger or precedents.same)
    told = [_as_told(*one, precedents) for one in _told(precedents)]
    only_a_symptom = not confirmed and bool(precedents.others or precedents.echoing or not read.unexplained)
    return TriageDetails(
        do=plan.texts("do"),
        avoid=plan.texts("avoid"),
        ask=plan.texts("ask"),
        only_if=plan.texts("only_if"),
        told=told,
        heading="Trigger unconfirmed" if only_a_symptom else "A line seen before" * _has_the_line(precedents, read),
        service=read.alert.service,
        symptom=symptom_words(read),
        trigger=read.trigger.trigger if read.trigger else None,
        diagnosis=_diagnosis(read, precedents) or None,
        diagnosis_from=explaining.past.key if explaining else None,
        confirmed=confirmed,
        needs_logs=needs_logs(read) and not precedents.same,
        resolved=read.alert.resolved,
        steps=[
            PlannedStep(number=number, part=item.part, text=item.step, incidents=list(item.incidents))
            for number, item in enumerate((item for item in plan.items if item.step), 1)
        ],
        hypotheses=[_compared(found, read) for found, _ in _shown(precedents)],
        chat=_chat(read, summary, plan, told),
    )


def _chat(read: FirstRead, summary: str, plan: Plan, told: list[str]) -> str:
    lines = [read.alert.title, summary]
    for heading, texts in [*((heading, plan.texts(part)) for part, heading in _PARTS.items()), (TOLD, told)]:
        if texts:
            lines += ["", f"{heading}:", *(f"- {text}" for text in texts)]
    return "\n".join(lines)
