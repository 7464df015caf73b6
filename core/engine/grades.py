"""A replay's runs with a model: how much its words vary, and a blind grade of them."""

import random
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from core.engine.answers import widen
from core.engine.callers import Caller
from core.engine.trials import Measure, Trial
from core.errors import BadInput, ModelUnavailable
from core.evidence.findings import Source, recorded
from core.evidence.proof import Repeats, Replayed, gain
from core.evidence.report import Basis, Report
from core.llm.model import Model, Question, Spent

GRADE = Measure("grade", "Model's grade of the generated text, 0 to 2", "higher", share=False)
_LONGEST = 2500  # characters of one answer that the grader reads
_INSTRUCTIONS = """Two answers, A and B, were given to one case before anyone knew how it ended. The other sources say \
what really happened. Grade each answer by itself: 2 if it points to what happened, 1 if it does so in part, 0 if it \
does not or misleads. Length and style count for nothing."""


class Grades(BaseModel):
    a: Literal[0, 1, 2]
    b: Literal[0, 1, 2]


def grade(model: Model, truth: Sequence[Source], one: str, other: str, seed: str) -> tuple[int, int]:
    """One call grades both, in an order that tells nothing. Equal answers get equal grades, whatever it says."""
    swapped = random.Random(seed).random() < 0.5
    first, second = (other, one) if swapped else (one, other)
    answers = [
        Source(Basis.GENERATED, f"{name}: {text[:_LONGEST]}", name) for name, text in (("A", first), ("B", second))
    ]
    grades = model.ask(Question(_INSTRUCTIONS, Grades, answers, truth), Spent()).value
    if one.split() == other.split():
        return grades.a, grades.a
    return (grades.b, grades.a) if swapped else (grades.a, grades.b)


class ModelRuns:
    def __init__(self, caller: Caller, runs: int) -> None:
        if runs and caller.services.model is None:
            raise BadInput(
                "Runs with a model need one. Add it in Settings.", "Or set GROQ_API_KEY or PRECEDENT_LLM_URL."
            )
        self.tally = Repeats(runs=runs, answers=0)

    def run(self, past: Caller, trial: Trial, on: Report, off: Report, scored: Replayed) -> tuple[Report, Report]:
        """Returns the first run's reports, and adds the mean grades to `scored`."""
        tally = self.tally
        runs = [(widen(past, trial.case, on), widen(past, trial.case, off)) for _ in range(tally.runs)]
        for computed, reports in zip((on, off), zip(*runs, strict=True), strict=True):
            tally.answers += 1
            tally.verdict_flips += any(report.verdict != computed.verdict for report in reports)
            tally.text_flips += len({_generated(report) for report in reports if report.model.state == "on"}) > 1
            tally.shown += sum(claim.basis is Basis.GENERATED for report in reports for claim in report.claims)
            tally.withheld += sum(report.withheld for report in reports)
            tally.failed += sum(report.model.state == "unavailable" for report in reports)
        grades = [found for number, pair in enumerate(runs) if (found := self._graded(past, trial, pair, number))]
        if grades:
            tally.grade_flips += len({gain(*pair, "higher") for pair in grades}) > 1
            for lane, given in zip((scored.on, scored.off), zip(*grades, strict=True), strict=True):
                lane.scores[GRADE.name] = sum(given) / len(given)
        return runs[0]

    def _graded(self, past: Caller, trial: Trial, pair: tuple[Report, Report], run: int) -> tuple[int, int] | None:
        one, other = map(_generated, pair)
        if not (past.services.model and (one or other) and all(report.model.state == "on" for report in pair)):
            return None
        try:
            return grade(past.services.model, list(map(recorded, trial.answers)), one, other, f"{trial.key} {run}")
        except ModelUnavailable:
            self.tally.failed += 1
            return None


def _generated(report: Report) -> str:
    return " ".join(claim.text for claim in report.claims if claim.basis is Basis.GENERATED)
