"""After a report: drilling down, and follow-up questions. Neither writes anything."""

import time
from collections.abc import Sequence

from pydantic import BaseModel

from core.desks.metric.case.inquiry import Inquiry, MetricThresholds
from core.desks.metric.details import FollowUpDetails
from core.desks.metric.reading.questions import Measured, read_question
from core.desks.metric.reading.questions.checks_named import checks_asked
from core.desks.metric.rules.drill_down import split
from core.desks.metric.rules.rows import Row
from core.desks.metric.service.connections import home
from core.desks.metric.service.engines import engines_for
from core.desks.metric.service.follow_up_tools import SECTION, Tools, narrowed
from core.desks.metric.service.vocabulary import vocabulary
from core.engine import answers
from core.engine.callers import Caller
from core.engine.configuration import thresholds
from core.errors import BadInput, ModelUnavailable
from core.evidence.findings import Findings, Source
from core.evidence.redaction import redact
from core.evidence.report import Basis, MemoryUse, ModelUse, Report, Work
from core.evidence.wording import joined
from core.ledger.books import Books
from core.llm.model import Model, Question, Spent
from core.llm.schema import Sentence

_IN_WORDS = "In words"
_CHOOSE = """An analyst follows up on an investigation of a metric. Call the tools that would answer the follow-up, \
as few as will do, and then stop. The table's columns are: {columns}."""
_WORD = """Answer the analyst's follow-up in up to three sentences, from the sources alone: {question}"""


class Wording(BaseModel):
    sentences: list[Sentence]


def reopened(caller: Caller, report_id: str) -> tuple[Inquiry, Report]:
    """A saved report, and its case as it can be asked here and now."""
    saved = answers.report_at(caller, "metric", report_id)
    assert isinstance(saved.case, Inquiry)
    return saved.case.model_copy(update={"home": str(home(caller))}), saved.report


def drill_down(caller: Caller, case: Inquiry, by: str, *, where: str | Sequence[str] = ()) -> list[Row]:
    """The change within these conditions, split by one column."""
    caller.require("analyst", "metric")
    _, rows = split(narrowed(caller, case, where), _limits(caller), engines_for(case), by)
    return rows


def follow_up(caller: Caller, case: Inquiry, report: Report, question: str) -> Report:
    """An unsaved answer to a further question. Rules choose its checks where they understand it, else a model."""
    caller.require("analyst", "metric")
    started, spent, use = time.perf_counter(), Spent(), ModelUse()
    model = caller.services.model
    question = redact(" ".join(question.split()))
    tools = Tools(caller, case, _limits(caller), Books(caller.existing_workspace()))
    checks, rest = checks_asked(question)
    reading = read_question(rest, vocabulary(caller, case.metric, rest, period=case.period))
    if reading.measured not in (None, Measured()):
        raise BadInput("That names another metric. Ask it as a new question.")
    asks_for_something = checks or reading.by or reading.where or reading.period or reading.baseline
    if model and (reading.unread or not asks_for_something):
        use = _choose(model, case, report, question, tools, spent)
    chosen_by_model = bool(tools.calls)
    if not chosen_by_model and not reading.unread:
        tools.by_rules(checks, reading)
    if not tools.calls:
        examples = f"“by {next(iter(case.metric.by), 'region')}”, “was it pricing?” or “against last year”"
        what = f"“{reading.unread[0]}”" if reading.unread else "That"
        raise BadInput(joined(f"{what} was not understood. Try {examples}.", use.note))
    findings = Findings(tools.findings)
    if model and chosen_by_model and use.state != "unavailable":
        use = _worded(model, question, tools, findings, spent)
    return Report(
        desk="metric",
        title=question,
        author=caller.actor,
        verdict=report.verdict,
        summary=f"A follow-up on {report.title}.",
        memory=MemoryUse(state="off"),
        model=use,
        sections=[_IN_WORDS, SECTION],
        claims=findings.claims,
        evidence=findings.evidence,
        withheld=findings.withheld,
        work=Work(model_calls=spent.calls, tokens=spent.tokens, seconds=round(time.perf_counter() - started, 3)),
        details=FollowUpDetails(calls=tools.calls).as_json(),
    ).of(caller.origin)


def _choose(model: Model, case: Inquiry, report: Report, question: str, tools: Tools, spent: Spent) -> ModelUse:
    conditions = ", ".join(case.where) or "none"
    request = f"The investigation: {report.summary}\nIts conditions: {conditions}\nFollow-up: {question}"
    try:
        model.use_tools(_CHOOSE.format(columns=", ".join(case.metric.table.columns)), request, tools.offered(), spent)
    except ModelUnavailable as error:
        return ModelUse(state="unavailable", note=f"No model chose the checks: {error}")
    return ModelUse()


def _worded(model: Model, question: str, tools: Tools, findings: Findings, spent: Spent) -> ModelUse:
    sources = [Source(Basis.COMPUTED, finding.text, "the table") for finding in tools.findings]
    try:
        answer = model.ask(Question(_WORD.format(question=question), Wording, sources=sources), spent)
    except ModelUnavailable as error:
        return ModelUse(state="unavailable", note=f"There is no generated text: {error}")
    for sentence in answer.value.sentences[:3]:
        findings.add_generated("model_answer", sentence.text, sentence.sources, answer.dossier.offered, _IN_WORDS)
    return ModelUse(state="on", name=answer.model)


def _limits(caller: Caller) -> MetricThresholds:
    limits = thresholds(caller, "metric")
    assert isinstance(limits, MetricThresholds)
    return limits
