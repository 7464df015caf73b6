"""Follow-up questions. Rules or a model choose among the same checks and drill-downs, and code runs them."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from pydantic import BaseModel, Field

from core.desks.metric.case.inquiry import FORECAST, Inquiry, MetricThresholds, Premise
from core.desks.metric.details import ToolCall
from core.desks.metric.reading.conditions import condition_texts, conditions
from core.desks.metric.reading.questions import Reading
from core.desks.metric.rules import wording
from core.desks.metric.rules.checks import CHECKS
from core.desks.metric.rules.drill_down import split
from core.desks.metric.rules.findings import finding_of
from core.desks.metric.rules.rows import segment_name
from core.desks.metric.service.currencies import check_currencies
from core.desks.metric.service.engines import engines_for
from core.desks.metric.service.report import first_read
from core.engine.callers import Caller
from core.errors import BadInput
from core.evidence.findings import Finding, working
from core.evidence.report import Basis
from core.ledger.books import Books
from core.llm.tools import Tool

SECTION = "What the table shows"
_WHERE = Field(description="Conditions such as region=South. One replaces the question's own on the same column.")


class RunCheck(BaseModel):
    check: str = Field(json_schema_extra={"enum": list(CHECKS)})
    where: list[str] = _WHERE


class DrillDown(BaseModel):
    by: str = Field(description="The column to split the change by")
    where: list[str] = _WHERE


class Investigate(BaseModel):
    period: str = Field(description="Such as 2026-W13, 2026-03 or a date. Blank for the same.")
    baseline: str = Field(description="previous, last-year, forecast or a period. Blank for the same.")
    where: list[str] = _WHERE


def narrowed(caller: Caller, case: Inquiry, where: str | Sequence[str]) -> Inquiry:
    """The case within more conditions, and without the words of its question."""
    columns = case.metric.table.columns
    new = [found for text in condition_texts(where, columns) for found in conditions(text, columns)]
    replaced = {condition.column for condition in new if condition.operator == "="}
    kept = [found for text in case.where for found in conditions(text, columns) if found.column not in replaced]
    texts = tuple(dict.fromkeys(condition.text for condition in (*kept, *new)))
    if replaced:  # the condition that kept to one currency may be among them
        check_currencies(caller, case.metric, texts)
    return case.model_copy(update={"where": texts, "question": "", "remarks": (), "premise": Premise()})


class Tools:
    """Each call is noted, with the finding that it gave."""

    def __init__(self, caller: Caller, case: Inquiry, limits: MetricThresholds, books: Books) -> None:
        self._caller = caller
        self._case, self._limits, self._books = case, limits, books
        self.findings: list[Finding] = []
        self.calls: list[ToolCall] = []

    def offered(self) -> list[Tool[Any]]:
        return [
            Tool("run_check", "Run one check, on the whole question or on a part of it.", RunCheck, self.run_check),
            Tool("drill_down", "Split the change by the values of one column.", DrillDown, self.drill_down),
            Tool(
                "investigate", "Run every check on another segment, period or baseline.", Investigate, self.investigate
            ),
        ]

    def by_rules(self, checks: Sequence[str], reading: Reading) -> None:
        if reading.period or reading.baseline:
            self._case = self._moved(Investigate(period=reading.period, baseline=reading.baseline, where=[]))
        for name in reading.by:
            self.drill_down(DrillDown(by=name, where=reading.where))
        for name in checks:
            self.run_check(RunCheck(check=name, where=reading.where))
        if not self.calls and (reading.where or reading.period or reading.baseline):
            self.investigate(Investigate(period=reading.period, baseline=reading.baseline, where=reading.where))

    def run_check(self, given: RunCheck) -> str:
        if given.check not in CHECKS:
            raise BadInput(f"There is no check {given.check}. The checks are: {', '.join(CHECKS)}.")
        with closing(first_read(narrowed(self._caller, self._case, given.where), self._limits, self._books)) as run:
            result = run.check(given.check)
        outcome = result.outcome.replace("_", " ")
        found = finding_of(run.study, given.check)
        text = f"{wording.title(run.study)}: {CHECKS[given.check].title.lower()} is {outcome}. {result.text}"
        return self._keep("run_check", given, Finding(found.code, text, found.basis, found.sources, SECTION))

    def drill_down(self, given: DrillDown) -> str:
        study, rows = split(
            narrowed(self._caller, self._case, given.where), self._limits, engines_for(self._case), given.by
        )
        moves = [f"{segment_name(row)} {study.signed(row['change'])}" for row in rows]
        text = f"{wording.title(study)}, by {given.by}: {'; '.join(moves)}."
        source = working(f"{text}\n\n{study.probe.log[-1].sql}", "drill-down")
        return self._keep("drill_down", given, Finding("drill_down", text, Basis.COMPUTED, [source], SECTION))

    def investigate(self, given: Investigate) -> str:
        run = first_read(self._moved(given), self._limits, self._books)
        run.finish()
        text = f"{wording.headline(run.study)} {wording.cause(run.study, run.verdict, run.movers)}"
        sources = finding_of(run.study, run.verdict if run.verdict in CHECKS else "normal_variation").sources
        return self._keep("investigate", given, Finding("investigation", text, Basis.COMPUTED, sources, SECTION))

    def _moved(self, given: Investigate) -> Inquiry:
        case = self._case
        period, baseline = given.period or case.period, given.baseline or case.baseline
        if baseline == FORECAST and not case.metric.expected:
            raise BadInput("This metric has no forecast column.")
        if (period or baseline != FORECAST) and not (period and case.metric.date):
            raise BadInput("This question has no date column and period to move.")
        return narrowed(self._caller, case, given.where).model_copy(update={"period": period, "baseline": baseline})

    def _keep(self, tool: str, given: BaseModel, finding: Finding) -> str:
        if finding not in self.findings:
            self.calls.append(ToolCall(tool=tool, **given.model_dump()))
            self.findings.append(finding)
        return finding.text
