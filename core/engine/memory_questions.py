"""Ask memory: a question across desks, answered from records, with citations."""

import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from core.engine import counts, passages, search
from core.engine import records as keeping
from core.engine.answers import MEMORY, left_out_note
from core.engine.callers import Caller
from core.engine.inspector import records_behind, scope
from core.engine.kinds import body_of
from core.errors import BadInput, MemoryUnavailable, ModelUnavailable
from core.evidence.beliefs import Review
from core.evidence.counts import Count
from core.evidence.findings import Finding, Findings, recorded, working
from core.evidence.records import Record
from core.evidence.redaction import redact
from core.evidence.report import Basis, MemoryUse, ModelUse, Report, Work
from core.evidence.wording import joined, listed
from core.intake.count_questions import Understood, asks_for_a_count
from core.intake.validation import validated
from core.ledger.browsing import Scope
from core.llm.model import Question, Spent
from core.llm.schema import Sentence

ANSWER, BELIEVED, RECORDS = "Answer", "What the desks believe", "The nearest records"
_LONGEST_QUESTION = 1000
_CITED = 5
_INSTRUCTIONS = """Answer the question from the sources alone, which are this team's own records, in up to five \
sentences. If the sources do not answer the question, give no sentences.
The question, as a JSON string: """


class MemoryAnswer(BaseModel):
    sentences: list[Sentence]


def ask_memory(caller: Caller, question: str | Mapping[str, Any]) -> Report:
    """A count or a total comes from the ledger. Its controls, as in `details["count"]`, may stand for the question.

    Other questions are answered by Hindsight's reflect, else by our own model, else with the records. Saves nothing.
    """
    caller.require_any("viewer")
    started, spent = time.perf_counter(), Spent()
    if isinstance(question, str):
        report = _asked(caller, redact(" ".join(question.split())), spent)
    else:
        offered = counts.offers(caller)
        report = _count(caller, "As you set it", counts.checked(validated(Count, question), offered), offered)
    report.work.model_calls, report.work.tokens = spent.calls, spent.tokens
    report.work.seconds = round(time.perf_counter() - started, 3)
    return report.of(caller.origin)


def _asked(caller: Caller, question: str, spent: Spent) -> Report:
    if not re.search(r"\w", question) or len(question) > _LONGEST_QUESTION:
        raise BadInput(f"Ask a question of up to {_LONGEST_QUESTION:,} characters.")
    if not asks_for_a_count(question):
        return _recalled(caller, question, spent, generate=True)
    offered = counts.offers(caller)
    understood = counts.read(question, offered)
    if understood.whole:
        return _count(caller, question, understood.count, offered)
    # The nearest records may hold the figure. No model words them, as its sentence could pass for a count.
    report = _recalled(caller, question, spent, generate=False)
    proposal, use = counts.proposed(caller, question, offered, spent)
    details = {"count": (proposal or understood.count).model_dump(mode="json"), "unread": list(understood.unread)}
    said = {"verdict": "not_counted", "summary": _why_not(understood), "model": use}
    return report.model_copy(update=said | {"details": report.details | details})


def _why_not(understood: Understood) -> str:
    words = [f"“{word}”" for word in dict.fromkeys(understood.unread)]
    why = f"It is not sure what is meant by {listed(words)}." if words else understood.doubt
    return joined("Nothing was counted, because the question was not fully understood.", why)


def _count(caller: Caller, title: str, count: Count, offered: Mapping[str, counts.Offer]) -> Report:
    offer = offered[count.of or ""]
    found = counts.counted(offer, count)
    findings = Findings(found.findings)
    return Report(
        desk=MEMORY,
        title=title,
        author=caller.actor,
        verdict="counted",
        summary=found.summary,
        memory=MemoryUse(state="on"),
        sections=[counts.COUNT, counts.COUNTED],
        claims=findings.claims,
        evidence=findings.evidence,
        work=Work(records_read=len(offer.items)),
        details={
            "answered_by": "ledger",
            "heading": found.heading,
            "count": count.model_dump(mode="json"),
            **found.details,
        },
    )


def _recalled(caller: Caller, question: str, spent: Spent, generate: bool) -> Report:
    within = _history(caller)
    found = search.nearest(caller, within, question) if caller.existing_workspace() else search.Nearest([], [])
    nearest, gap = found.records, found.gap
    findings, by, use = Findings(), "records", ModelUse()
    if generate and nearest and not gap and _reflect(caller, within, question, findings):
        by, use = "reflect", ModelUse(state="on", name="Hindsight's reflect")
    elif generate and nearest:
        use = _word(caller, question, nearest, findings, spent)
        by = "model" if findings.claims else by
    for held in found.beliefs:
        sources = [recorded(keeping.get_record(caller, item.kind, item.key)) for item in held.cited[-_CITED:]]
        findings.add(Finding("belief", f"{held.text} ({held.status.capitalize()}.)", Basis.COMPUTED, sources, BELIEVED))
    matched = passages.matched(caller, question, found.stems, nearest, recall=not gap) if nearest else []
    for record, text in zip(nearest, matched, strict=True):
        findings.add(Finding("record", text, Basis.RECORDED, [recorded(record)], RECORDS))
    verdict, summary = _outcome(by, len(findings.claims), gap)
    if not findings.claims:
        findings.add(
            Finding(verdict, summary, Basis.COMPUTED, [working(f"Searched for: {question}", "search")], ANSWER)
        )
    return Report(
        desk=MEMORY,
        title=question,
        author=caller.actor,
        verdict=verdict,
        summary=summary,
        memory=MemoryUse(state="unavailable" if gap else "on", precedents=[r.key for r in nearest], note=gap),
        model=use,
        sections=[ANSWER, BELIEVED, RECORDS],
        claims=findings.claims,
        evidence=findings.evidence,
        withheld=findings.withheld,
        work=Work(recalls=int(not gap), records_read=len(nearest)),
        details={"answered_by": by, "words": list(found.stems)},
    )


def _history(caller: Caller) -> Scope:
    """What happened, and what people said. A review is left out, since it quotes a belief as it once stood."""
    within, present = scope(caller), keeping.record_counts(caller)
    kinds = [kind for kind in within.kinds if kind in present and kind != Review.kind]
    return replace(within, kinds=[kind for kind in kinds if body_of(kind).standing.may_be_precedent])


def _reflect(caller: Caller, within: Scope, question: str, findings: Findings) -> bool:
    # Hindsight cannot tell one desk's rules from another's, so it reads them only for someone who may read all.
    kinds = [kind for kind in within.kinds if caller.roles is None or kind not in within.at_every_desk]
    try:
        text, ids = caller.services.memory.reflect(caller.required_workspace(), question, kinds, caller.waits)
    except MemoryUnavailable:
        return False
    drawn_on = records_behind(caller, within, ids)
    if drawn_on and len(drawn_on) == len(ids):
        findings.add_reflection(text, list(drawn_on.values()), ANSWER, most=10)
    return bool(findings.claims)


def _word(caller: Caller, question: str, records: Sequence[Record[Any]], findings: Findings, spent: Spent) -> ModelUse:
    if (model := caller.services.model) is None:
        return ModelUse()
    try:
        reply = model.ask(
            Question(_INSTRUCTIONS + json.dumps(question), MemoryAnswer, (), list(map(recorded, records))), spent
        )
    except ModelUnavailable as error:
        return ModelUse(state="unavailable", note=f"There is no generated text: {error}")
    for sentence in reply.value.sentences[:8]:
        findings.add_generated("answer", sentence.text, sentence.sources, reply.dossier.offered, ANSWER)
    return ModelUse(state="on", name=reply.model, note=left_out_note(reply.dossier))


def _outcome(by: str, count: int, gap: str) -> tuple[str, str]:
    if not count:
        return (
            ("not_searched", "Memory could not be searched in full.")
            if gap
            else ("nothing_on_record", "No record is about this.")
        )
    if by == "records":
        return (
            "on_record",
            "These are the records nearest to the question. They may not answer it, or be all there are.",
        )
    who = "Hindsight's own model" if by == "reflect" else "The model"
    return "on_record", f"{who} answered from the records, and any figure is in the records' own words."
